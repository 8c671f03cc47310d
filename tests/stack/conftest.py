import pytest

from tests.instance import Instance


@pytest.fixture
def idle():
    """An instance that has not been started."""
    instance = Instance()
    yield instance
    instance.close()
