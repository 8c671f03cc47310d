import re

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.urls import reverse

from reviewapp.accounts.resetting import link_for
from reviewapp.api import tokens
from reviewapp.api.models import ApiToken


def status(client, secret):
    return client.get("/api/v1/projects", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_kept_as_a_hash_and_ends_when_revoked(client, lead):
    client.force_login(lead)
    assert reverse("tokens") in client.get("/").text

    made = client.post(reverse("tokens"), {"name": "Nightly <b>"})

    secret = re.search(r"hb_\w+", made.text)[0]
    assert "no-store" in made["Cache-Control"]
    assert secret not in repr([ApiToken.objects.values().get(), Session.objects.get().get_decoded()])
    page = client.get(reverse("tokens")).text
    assert (secret in page, "Nightly &lt;b&gt;" in page, "Never" in page) == (False, True, True)
    assert status(client, secret) == 200
    assert "Never" not in client.get(reverse("tokens")).text
    assert "already" in client.post(reverse("tokens"), {"name": "Nightly <b>"}).text
    client.post(reverse("revoke_token", args=[ApiToken.objects.get().pk]))
    assert status(client, secret) == 401


def test_nobody_sees_or_revokes_another_persons_token(client, lead, annotator):
    secret = tokens.create_token(user=annotator, name="Private")
    client.force_login(lead)

    assert "Private" not in client.get(reverse("tokens")).text
    assert client.post(reverse("revoke_token", args=[ApiToken.objects.get().pk])).status_code == 404
    assert status(client, secret) == 200


@pytest.mark.parametrize("way", ["link", "page", "command"])
def test_a_new_password_revokes_its_owners_tokens(client, lead, annotator, monkeypatch, way):
    old, new = "the phrase of old", "a brand new phrase"
    lead.set_password(old)
    lead.save()
    own, other = (tokens.create_token(user=each, name="Script") for each in (lead, annotator))
    if way == "link":
        form = client.get(link_for(lead), follow=True).wsgi_request.path
        client.post(form, {"new_password1": new, "new_password2": new})
    elif way == "page":
        client.force_login(lead)
        client.post("/accounts/password/change/", {"oldpassword": old, "password1": new, "password2": new})
    else:
        monkeypatch.setattr("getpass.getpass", lambda prompt: new)
        call_command("changepassword", "lead")

    assert (status(client, own), status(client, other)) == (401, 200)


def test_a_stronger_hash_of_the_same_password_keeps_the_tokens(client, lead, settings):
    lead.set_password("the phrase of old")
    lead.save()
    secret = tokens.create_token(user=lead, name="Script")
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.ScryptPasswordHasher",
        *settings.PASSWORD_HASHERS,
    ]

    assert lead.check_password("the phrase of old")
    assert (lead.password[:6], status(client, secret)) == ("scrypt", 200)


def test_a_deactivated_account_loses_its_tokens(client, lead):
    secret = tokens.create_token(user=lead, name="Script")
    lead.is_active = False
    lead.save()

    assert status(client, secret) == 401


def test_cookies_do_not_open_the_api_and_tokens_do_not_open_pages(client, api, lead):
    assert api(lead).client.get(reverse("tokens")).status_code == 302
    client.force_login(lead)

    refused = client.get("/api/v1/projects")

    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")


def test_the_command_creates_lists_and_revokes(client, lead, capsys):
    call_command("token", "create", "Nightly", "--user", "lead")
    secret = capsys.readouterr().out.strip()
    assert status(client, secret) == 200

    call_command("token", "list", "--user", "lead")
    assert capsys.readouterr().out.startswith(f"Nightly\t...{secret[-4:]}\tlast used")

    call_command("token", "revoke", "Nightly", "--user", "lead")
    assert status(client, secret) == 401
    with pytest.raises(CommandError, match="no token called"):
        call_command("token", "revoke", "Nightly", "--user", "lead")
