import re

import pytest

ASK = "/accounts/password/reset/"
NEW = {"new_password1": "a brand new phrase", "new_password2": "a brand new phrase"}


@pytest.fixture
def forgetful(lead, settings):
    settings.SENDS_EMAIL = True
    lead.email = "lead@example.org"
    lead.set_password("forgotten long ago")
    lead.save()
    return lead


def test_a_mailed_link_sets_the_password_once_and_ends_other_sessions(client, forgetful, mailoutbox):
    elsewhere = type(client)()
    elsewhere.force_login(forgetful)
    client.post(ASK, {"email": "Lead@example.org"})
    [link] = re.findall(r"http://\S+", mailoutbox[0].body)

    form = client.get(link, follow=True)
    assert "Your password is set" in client.post(form.wsgi_request.path, NEW, follow=True).text

    forgetful.refresh_from_db()
    assert forgetful.check_password(NEW["new_password1"])
    assert "no longer works" in client.get(link, follow=True).text
    assert elsewhere.get("/").status_code == 302


@pytest.mark.parametrize(("address", "active"), [("nobody@example.org", True), ("lead@example.org", False)])
def test_an_unknown_or_switched_off_address_gets_the_same_page_and_no_mail(
    client, forgetful, mailoutbox, address, active
):
    forgetful.is_active = active
    forgetful.save()
    assert "a link is on its way" in client.post(ASK, {"email": address}, follow=True).text
    assert mailoutbox == []


def test_nobody_can_fill_a_mailbox(client, forgetful, mailoutbox):
    statuses = [client.post(ASK, {"email": forgetful.email}).status_code for _ in range(6)]
    assert (statuses, len(mailoutbox)) == ([302] * 5 + [429], 5)


def test_without_a_mail_server_the_page_points_to_the_administrator(client, forgetful, settings, mailoutbox):
    settings.SENDS_EMAIL = False
    assert "Ask its administrator" in client.post(ASK, {"email": forgetful.email}).text
    assert mailoutbox == []
