"""Password links, which are all the mail that Holdback sends, through a real SMTP server."""

import email
import email.policy
import re
import ssl
from contextlib import ExitStack
from urllib.parse import quote

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from reviewapp.stack.addresses import free_ports
from tests.accounts.configuring import configure

HOST = "127.0.0.1"
ASK = "/accounts/password/reset/"
SENDER = "Holdback <holdback@example.org>"
LOGIN, PASSWORD = "mailer@example.org", "p@ss:w/rd #1%"
NEW_PASSWORD = "a brand new phrase"

pytestmark = [
    # aiosmtpd warns of its own deprecated attribute, and does not notice TLS that starts with the connection.
    pytest.mark.filterwarnings("ignore:Session.login_data is deprecated"),
    pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS"),
]


class Mailbox:
    def __init__(self):
        self.envelopes, self.logins = [], []

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return "250 OK"

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        return AuthResult(success=self.logins[-1] == (LOGIN, PASSWORD), handled=False)

    @property
    def messages(self):
        return [
            email.message_from_bytes(each.content, policy=email.policy.default) for each in self.envelopes
        ]


@pytest.fixture
def mail_server(settings, monkeypatch, tmp_path):
    """Starts a server that demands a login, and points Holdback at it."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def start(scheme="smtp+tls", password=PASSWORD, signer=authority, offers=None):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        signer.issue_cert(HOST).configure_cert(tls)
        security = {
            "smtp": {"auth_require_tls": False},
            "smtp+tls": {"tls_context": tls, "require_starttls": True},
            "smtp+ssl": {"ssl_context": tls, "auth_require_tls": False},
        }[offers or scheme]
        mailbox, [port] = Mailbox(), free_ports(1)
        server = Controller(
            mailbox, HOST, port, server_hostname="mail.test", ready_timeout=30,
            authenticator=mailbox.authenticate, auth_required=True, **security,
        )  # fmt: skip
        server.start()
        running.callback(server.stop)
        url = f"{scheme}://{quote(LOGIN, safe='')}:{quote(password, safe='')}@{HOST}:{port}"
        configure(settings, HOLDBACK_EMAIL_URL=url, HOLDBACK_EMAIL_FROM=SENDER)
        return mailbox

    with ExitStack() as running:
        start.stop = running.close
        yield start


@pytest.fixture
def forgetful(lead):
    lead.username, lead.email = "zoë", "zoe@example.org"
    lead.set_password("forgotten long ago")
    lead.save()
    return lead


@pytest.mark.parametrize("scheme", ["smtp", "smtp+tls", "smtp+ssl"])
def test_each_documented_scheme_delivers_the_link(client, forgetful, mail_server, scheme):
    mailbox = mail_server(scheme)

    client.post(ASK, {"email": "Zoe@example.org"})

    [envelope], [message] = mailbox.envelopes, mailbox.messages
    assert (envelope.mail_from, envelope.rcpt_tos) == ("holdback@example.org", ["zoe@example.org"])
    assert (message["From"], message["Subject"]) == (SENDER, "Set a new password for Holdback")
    assert "the Holdback account zoë" in message.get_content()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"password": "outdated"}, "SMTPAuthenticationError"),
        ({"signer": trustme.CA()}, "CERTIFICATE_VERIFY_FAILED"),
        ({"signer": trustme.CA(), "scheme": "smtp+ssl"}, "CERTIFICATE_VERIFY_FAILED"),
        ({"offers": "smtp"}, "STARTTLS extension not supported"),
    ],
)
def test_a_wrongly_set_up_server_gets_no_secret_and_the_log_says_why(
    client, forgetful, mail_server, caplog, fault, cause
):
    mailbox = mail_server(**fault)

    page = client.post(ASK, {"email": forgetful.email}, follow=True)

    assert "a link is on its way" in page.text  # Any other answer would say that the account exists.
    assert mailbox.envelopes == []
    assert (LOGIN, PASSWORD) not in mailbox.logins
    assert cause in caplog.text


def test_a_link_can_be_asked_for_again_once_the_server_is_back(client, forgetful, mail_server, caplog):
    mail_server()
    mail_server.stop()
    assert client.post(ASK, {"email": forgetful.email}).status_code == 302
    assert "ConnectionRefusedError" in caplog.text

    mailbox = mail_server()
    client.post(ASK, {"email": forgetful.email})
    assert len(mailbox.messages) == 1


def test_a_person_gets_from_the_sign_in_page_to_their_project_by_mail(
    live_server, page, project, forgetful, mail_server
):
    mailbox = mail_server()
    page.goto(live_server.url)
    page.click("text=Forgot your password?")
    page.fill("[name=email]", forgetful.email)
    page.click("text=Send the link")
    page.wait_for_selector("text=a link is on its way")
    [link] = re.findall(r"http://\S+", mailbox.messages[0].get_content())

    page.goto(link)
    for field in ("new_password1", "new_password2"):
        page.fill(f"[name={field}]", NEW_PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector("text=Your password is set")
    page.fill("[name=login]", forgetful.email)
    page.fill("[name=password]", NEW_PASSWORD)
    page.keyboard.press("Enter")

    page.wait_for_selector(f"text={project.name}")
    page.goto(link)
    assert "no longer works" in page.inner_text("body")
    assert len(mailbox.messages) == 1
