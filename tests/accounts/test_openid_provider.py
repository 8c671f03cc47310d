"""Single sign-on in a browser, against a real OpenID provider that checks clients and signs tokens."""

from contextlib import ExitStack
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import oidc_provider_mock
import pytest
import requests
from django.test import Client

from reviewapp.accounts.models import User
from tests.accounts.configuring import configure

CALLBACK = "/accounts/oidc/sso/login/callback/"
CLAIMS = {"preferred_username": "newcomer", "email": "newcomer@example.org", "email_verified": True}


@pytest.fixture
def provider(settings, live_server, monkeypatch):
    """Starts a provider, registers Holdback with it as the docs say, and sets the variables."""
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setenv("NO_PROXY", "localhost")

    def start(secret=None, **options):
        person = oidc_provider_mock.User(sub="4711", claims=CLAIMS)
        server = running.enter_context(
            oidc_provider_mock.run_server_in_thread(
                require_client_registration=True, user_claims=[person], **options
            )
        )
        issuer = f"http://localhost:{server.server_port}"
        registration = {
            "redirect_uris": [live_server.url + CALLBACK],
            "token_endpoint_auth_method": "client_secret_post",
        }
        client = requests.post(f"{issuer}/oauth2/clients", json=registration, timeout=30).json()
        configure(
            settings,
            HOLDBACK_OIDC_ISSUER=f"{issuer}/",
            HOLDBACK_OIDC_CLIENT_ID=client["client_id"],
            HOLDBACK_OIDC_CLIENT_SECRET=secret or client["client_secret"],
            HOLDBACK_OIDC_NAME="Campus",
        )
        return SimpleNamespace(issuer=issuer, stop=running.close)

    with ExitStack() as running:
        yield start


@pytest.fixture
def visit(new_page, live_server):
    """Opens a path in a browser of its own."""

    def open_page(path="/"):
        page = new_page()
        # The provider's pages link to a style sheet on the internet.
        page.route(lambda url: urlsplit(url).hostname != "localhost", lambda route: route.abort())
        page.goto(live_server.url + path)
        return page

    return open_page


def answer_provider(page, button="4711"):
    page.get_by_role("button", name=button).click()
    page.wait_for_selector("h1:not(:text('Authorize Client'))")
    return page


def sign_on(page, button="4711"):
    page.click("text=Continue with Campus")
    return answer_provider(page, button)


def signed_in_as(page, settings):
    client = Client()
    for cookie in page.context.cookies():
        if cookie["name"] == settings.SESSION_COOKIE_NAME:
            client.cookies[cookie["name"]] = cookie["value"]
    return client.get("/").wsgi_request.user.username


def test_a_newcomer_gets_one_account_and_comes_back_to_the_page_they_wanted(provider, visit, settings):
    issuer = provider().issuer
    page = visit("/?from=bookmark")
    page.click("text=Continue with Campus")
    page.wait_for_url(f"{issuer}/oauth2/authorize?*")
    assert parse_qs(urlsplit(page.url).query)["code_challenge_method"] == ["S256"]

    assert answer_provider(page).url.endswith("/?from=bookmark")
    renamed = {"preferred_username": "married", "email": "married@example.org"}
    requests.put(f"{issuer}/users/4711", json=renamed, timeout=30).raise_for_status()

    assert [signed_in_as(each, settings) for each in (page, sign_on(visit()))] == ["newcomer"] * 2
    user = User.objects.get()
    assert (user.email, user.has_usable_password(), user.is_superuser) == (CLAIMS["email"], False, False)


def test_an_account_with_the_same_address_opens_only_after_its_owner_connects_it(
    provider, visit, lead, settings
):
    provider()
    lead.email = CLAIMS["email"]
    lead.set_password("an old password")
    lead.save()
    page = sign_on(visit())
    assert "An account has your email address" in page.inner_text("body")

    page.fill("[name=login]", lead.username)
    page.fill("[name=password]", "an old password")
    page.keyboard.press("Enter")
    page.get_by_label("Your account").click()
    page.click("text=Connect Campus")
    answer_provider(page)

    assert signed_in_as(sign_on(visit()), settings) == lead.username


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"secret": "outdated"}, "invalid_client"), ({"access_token_max_age": timedelta(hours=-1)}, "401")],
)
def test_a_wrong_secret_or_an_expired_token_makes_no_account_and_is_logged(
    provider, visit, caplog, options, cause
):
    provider(**options)

    assert "did not confirm who you are" in sign_on(visit()).inner_text("body")
    assert not User.objects.exists()
    assert [each for each in caplog.messages if each.startswith("Single sign-on failed") and cause in each]


def test_a_person_who_declines_at_the_provider_gets_no_account(provider, visit):
    provider()

    assert "did not confirm who you are" in sign_on(visit(), "Deny").inner_text("body")
    assert not User.objects.exists()


def test_the_providers_answer_works_only_in_the_browser_that_asked(provider, visit, live_server):
    provider()
    page = visit()
    page.click("text=Continue with Campus")
    page.wait_for_selector("text=Authorize Client")
    answer = requests.post(page.url, {"sub": "4711"}, allow_redirects=False, timeout=30).headers["Location"]

    assert "did not confirm" in visit(answer.removeprefix(live_server.url)).inner_text("body")
    assert not User.objects.exists()
    page.goto(answer)
    assert User.objects.exists()


def test_a_provider_that_stops_in_the_middle_is_explained(provider, visit):
    running = provider()
    page = visit()
    page.click("text=Continue with Campus")
    page.wait_for_selector("text=Authorize Client")
    answer = requests.post(page.url, {"sub": "4711"}, allow_redirects=False, timeout=30).headers["Location"]
    running.stop()

    assert page.goto(answer).status == 200
    assert "The sign-in provider does not answer" in page.inner_text("body")
    assert not User.objects.exists()
