import pytest

from tests.certificates.scene import sixty_records


@pytest.fixture
def run(corpus, lead, vocabulary):
    return sixty_records(corpus, lead)
