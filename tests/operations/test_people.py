import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client

from reviewapp.accounts.models import User
from reviewapp.api import tokens
from reviewapp.dashboard import members
from reviewapp.errors import UserError
from reviewapp.operations import people
from reviewapp.projects.models import Role
from reviewapp.review import assignments
from reviewapp.review.models import Assignment


def change(client, person, what):
    return client.post(f"/server/people/{person.pk}/", {"change": what}, follow=True)


def test_switching_off_ends_sessions_tokens_links_and_invitations_for_good(
    client, administrator, lead, project
):
    theirs, secret = Client(), tokens.create_token(user=lead, name="Script")
    theirs.force_login(lead)
    invitation = members.invite(user=lead, project=project, role=Role.LEAD)
    link = change(client, lead, "link").context["link"]["address"]

    for state in ("off", "on"):
        change(client, lead, state)
        assert theirs.get("/").status_code == 302
        assert (tokens.owner_of(secret), members.open_invitation(invitation)) == (None, None)
        assert "no longer works" in Client().get(link, follow=True).text

    lead.refresh_from_db()
    theirs.force_login(lead)
    assert theirs.get("/", follow=True).wsgi_request.user == lead
    assert "made the API token “Script”" in client.get("/server/activity/").text
    assert "switched off the account lead" in client.get("/server/activity/").text


def test_switching_off_opens_a_persons_documents_to_all(client, administrator, lead, annotator, project):
    documents = project.corpora.create(name="Posts").documents
    documents.create(key="1", text="A rash.")
    plan = {"user": lead, "project": project, "documents": documents.all(), "to": annotator, "in_full": False}
    assignments.assign(**plan)

    change(client, annotator, "off")
    assert not Assignment.objects.exists()
    with pytest.raises(UserError, match="does not review"):
        assignments.assign(**plan)


@pytest.mark.parametrize("what", ["off", "demote"])
def test_the_server_keeps_an_administrator(client, administrator, what):
    assert "Another administrator must" in change(client, administrator, what).text
    assert User.objects.filter(is_superuser=True, is_active=True).exists()


def test_of_two_administrators_who_remove_each_other_one_stays(client, administrator, lead):
    change(client, lead, "promote")
    lead.refresh_from_db()
    people.set_active(user=lead, person=administrator, active=False)
    with pytest.raises(PermissionDenied):
        people.set_active(user=administrator, person=lead, active=False)


def test_only_a_project_without_an_active_lead_can_be_taken_over(client, administrator, lead, project):
    address = f"/server/projects/{project.pk}/take-over/"
    assert "has a lead" in client.post(address, follow=True).text
    assert "has no lead with an active account" in change(client, lead, "off").text

    client.post(address)
    assert project.memberships.get(user=administrator).role == Role.LEAD
    assert project.events.get().action.startswith("took over")


def test_a_password_link_is_shown_once_and_works(client, administrator, lead):
    link = change(client, lead, "link").context["link"]["address"]
    assert link not in client.get("/server/people/").text
    assert "For the account <strong>lead" in Client().get(link, follow=True).text
