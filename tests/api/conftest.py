import pytest

from tests.api.calling import Caller


@pytest.fixture
def api(project):
    """`api(user)` calls the shared project's addresses with a token of that person's."""
    return lambda user: Caller(user, f"/api/v1/projects/{project.pk}")
