import pytest
from django.db import connection

from reviewapp import settings as shipped
from reviewapp.accounts.resetting import link_for

PASSWORD = "a long enough phrase"


@pytest.fixture(autouse=True)
def _as_shipped(settings, lead, annotator):
    settings.CACHES = shipped.CACHES
    for user in (lead, annotator):
        user.set_password(PASSWORD)
        user.save()


def attempt(client, login, password, address="192.0.2.1"):
    return client.post("/accounts/login/", {"login": login, "password": password}, REMOTE_ADDR=address)


def test_five_wrong_passwords_close_the_account_for_a_while_from_every_address(client):
    for n in range(5):
        assert "do not match" in attempt(client, "lead", "wrong", f"192.0.2.{n + 10}").text

    assert "Too many failed" in attempt(client, "lead", PASSWORD).text
    assert attempt(client, "annotator", PASSWORD).status_code == 302


def test_a_new_password_works_at_once_after_five_wrong_ones(client, lead):
    for _ in range(5):
        attempt(client, "lead", "wrong")
    form, new = client.get(link_for(lead), follow=True).wsgi_request.path, "a brand new phrase"
    client.post(form, {"new_password1": new, "new_password2": new})

    assert attempt(client, "lead", new).status_code == 302


def test_guessing_across_accounts_is_stopped_by_address(client):
    for n in range(10):
        attempt(client, f"guess{n}", "wrong")

    assert "Too many failed" in attempt(client, "lead", PASSWORD).text
    assert attempt(client, "lead", PASSWORD, "192.0.2.2").status_code == 302


def test_the_count_is_in_the_database_where_every_process_sees_it(client):
    for _ in range(5):
        attempt(client, "lead", "wrong")
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM accounts_attempts")

    assert attempt(client, "lead", PASSWORD).status_code == 302


def test_an_account_has_one_count_under_its_username_and_its_email_address(client, lead):
    lead.email = "lead@example.org"
    lead.save()
    for login in ("lead", "lead@example.org", "LEAD", "Lead@Example.org", "lead"):
        assert "do not match" in attempt(client, login, "wrong").text

    for login in ("lead", "lead@example.org"):
        assert "Too many failed" in attempt(client, login, PASSWORD, "192.0.2.2").text


def test_the_count_is_the_same_under_each_name_of_the_server(client):
    for _ in range(5):
        attempt(client, "lead", "wrong")
    client.defaults["HTTP_HOST"] = "localhost:8000"
    assert "Too many failed" in attempt(client, "lead", PASSWORD).text
