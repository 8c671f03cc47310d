import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.projects.models import Invitation, Role

NEWCOMER = {"username": "newcomer", "password1": "a long enough phrase", "password2": "a long enough phrase"}


@pytest.fixture
def link(client, project, lead):
    client.force_login(lead)
    members = reverse("projects:members", args=[project.pk])
    return client.post(members, {"role": "scientist"}, follow=True).context["link"]


def act(client, name, project, user, **data):
    membership = project.memberships.get(user=user)
    return client.post(reverse(name, args=[project.pk, membership.pk]), data, follow=True)


def test_a_link_is_shown_once_and_not_stored(client, project, link):
    token = link.split("/")[-2]
    assert token not in str(list(Invitation.objects.values()))
    assert token not in client.get(reverse("projects:members", args=[project.pk])).text


def test_a_link_admits_one_new_person(project, link):
    assert project.name in Client().get(link).text
    assert "Nothing to export yet" in Client().post(link, NEWCOMER, follow=True).text
    assert project.memberships.get(user__username="newcomer").role == Role.SCIENTIST
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 404
    assert not User.objects.filter(username="second").exists()


def test_a_signed_in_person_joins_only_by_pressing_the_button(client, project, link, outsider):
    client.force_login(outsider)
    assert "Join as outsider" in client.get(link).text
    assert not project.memberships.filter(user=outsider).exists()
    client.post(link)
    assert project.memberships.get(user=outsider).role == Role.SCIENTIST


@pytest.mark.parametrize(
    "mistake", [{"username": "LEAD"}, {"password2": "other"}, {"email": "lead@example.org"}]
)
def test_a_refused_sign_up_leaves_the_link_open(link, lead, mistake):
    User.objects.filter(pk=lead.pk).update(email="lead@example.org")
    assert Client().post(link, NEWCOMER | mistake).context["form"].errors
    assert Client().post(link, NEWCOMER).status_code == 302


def test_a_lead_who_tries_their_own_link_keeps_their_role_and_the_link(client, project, lead, link):
    client.post(link)
    assert project.memberships.get(user=lead).role == Role.LEAD
    assert Client().get(link).status_code == 200


def test_an_expired_link_is_closed(link):
    Invitation.objects.update(expires_at=timezone.now())
    assert "no longer open" in Client().get(link).text


def test_a_revoked_link_is_closed(client, project, link):
    client.post(reverse("projects:revoke", args=[project.pk, Invitation.objects.get().pk]))
    assert "no longer open" in Client().get(link).text


def test_the_last_lead_cannot_step_down_or_leave(client, project, lead):
    client.force_login(lead)
    assert "needs a lead" in act(client, "projects:change_role", project, lead, role="annotator").text
    assert "needs a lead" in act(client, "projects:remove_member", project, lead).text
    assert project.memberships.get(user=lead).role == Role.LEAD


def test_a_lead_can_hand_over_and_their_links_close(client, project, lead, annotator, link):
    act(client, "projects:change_role", project, annotator, role="lead")
    assert act(client, "projects:remove_member", project, lead).status_code == 200
    assert client.get(project.get_absolute_url()).status_code == 404
    assert client.get(link).status_code == 404


def test_only_a_lead_changes_members(client, project, lead, annotator, outsider):
    client.force_login(annotator)
    assert act(client, "projects:change_role", project, annotator, role="lead").status_code == 403
    client.force_login(outsider)
    through_their_own = [outsider.memberships.get().project_id, annotator.memberships.get().pk]
    assert client.post(reverse("projects:remove_member", args=through_their_own)).status_code == 404
