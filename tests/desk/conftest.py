import pytest

from tests.desk.drivers import Caller, Desk


@pytest.fixture
def caller(project):
    """Calls the desk's endpoints as a person, from a tab of its own."""
    return lambda user: Caller(project, user)


@pytest.fixture
def open_desk(live_server, new_page, project, vocabulary):
    """Opens a review page in Chromium as a person. A script error fails the test."""
    desks = []

    def open_page(user, path="", **options):
        desks.append(Desk(new_page(**options), f"{live_server.url}/projects/{project.pk}/review/"))
        desks[-1].sign_in(user)
        return desks[-1].visit(path)

    yield open_page
    for desk in desks:
        desk.leave()
    assert not [error for desk in desks for error in desk.errors]
