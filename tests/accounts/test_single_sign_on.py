import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from reviewapp.accounts.models import User

BEGIN = "/accounts/oidc/sso/login/"


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        endpoints = {
            f"{name}_endpoint": f"{self.server.url}/{name}" for name in ("authorization", "token", "userinfo")
        }
        answers = {"/token": {"access_token": "granted"}, "/userinfo": self.server.person}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answers.get(self.path, endpoints)).encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider(settings, db):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.person = {"sub": "1", "preferred_username": "newcomer", "email": "someone@example.org"}
        app = {"provider_id": "sso", "client_id": "id", "secret": "s", "settings": {"server_url": server.url}}
        settings.OIDC_NAME, settings.SOCIALACCOUNT_PROVIDERS = "Campus", {"openid_connect": {"APPS": [app]}}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def there_and_back(client, answer="code=granted", **form):
    asked = parse_qs(urlsplit(client.post(BEGIN, form)["Location"]).query)
    return client.get(f"{asked['redirect_uri'][0]}?state={asked['state'][0]}&{answer}", follow=True)


def test_it_is_offered_only_when_configured(client, provider, settings):
    assert "Continue with Campus" in client.get("/accounts/login/").text
    settings.OIDC_NAME = ""
    assert "Continue with" not in client.get("/accounts/login/").text


def test_a_newcomer_gets_an_account_in_no_project_and_finds_it_again(client, provider, project):
    assert project.name not in there_and_back(client).text
    client.logout()
    assert there_and_back(client).wsgi_request.user == User.objects.get(username="newcomer")
    assert User.objects.count() == 1


def test_a_matching_address_or_name_opens_nobodys_account(client, provider, lead):
    User.objects.update(email="someone@example.org")
    refused = there_and_back(client)
    assert "An account has your email address" in refused.text
    assert refused.wsgi_request.user.is_anonymous

    provider.person = {"sub": "2", "preferred_username": "lead"}
    assert there_and_back(client).wsgi_request.user.pk not in (None, lead.pk)


def test_an_account_is_connected_by_its_owner_and_can_be_switched_off(client, provider, lead):
    client.force_login(lead)
    there_and_back(client, process="connect")
    client.logout()
    assert there_and_back(client).wsgi_request.user == lead

    client.logout()
    User.objects.update(is_active=False)
    assert "switched off" in there_and_back(client).text


def test_a_refusal_and_an_absent_provider_are_explained(client, provider):
    assert "did not confirm" in there_and_back(client, "error=access_denied").text
    provider.shutdown()
    provider.server_close()
    assert "does not answer" in client.post(BEGIN, follow=True).text
