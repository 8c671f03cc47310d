import pytest

from reviewapp.accounts.models import User


@pytest.fixture
def administrator(db, client):
    """Signed in, and in no project."""
    user = User.objects.create_superuser("keeper")
    client.force_login(user)
    return user
