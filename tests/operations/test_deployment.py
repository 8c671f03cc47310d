import secrets
import subprocess
import sys

import pytest

from tests.isolation import CHECKOUT, isolated_environment


def checked(home, **variables):
    environment = isolated_environment(home) | {"HOLDBACK_SECRET_KEY": secrets.token_hex(32)} | variables
    command = [sys.executable, "-m", "reviewapp", "check", "--deploy", "--fail-level=WARNING"]
    return subprocess.run(command, env=environment, cwd=CHECKOUT, capture_output=True, text=True, check=False)


def test_djangos_deployment_check_is_clean_behind_tls_with_mail_and_single_sign_on(tmp_path):
    done = checked(
        tmp_path,
        HOLDBACK_HTTPS="true",
        HOLDBACK_EMAIL_URL="smtp+tls://user:password@mail.example.org:587",
        HOLDBACK_EMAIL_FROM="holdback@example.org",
        **{
            f"HOLDBACK_OIDC_{name}": "https://example.org"
            for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
        },
    )
    assert done.returncode == 0, done.stderr


def test_half_a_configuration_is_refused_by_name(tmp_path):
    done = checked(tmp_path, HOLDBACK_OIDC_ISSUER="https://example.org", HOLDBACK_OIDC_CLIENT_ID="id")
    assert "so set HOLDBACK_OIDC_CLIENT_SECRET too" in done.stderr


@pytest.mark.parametrize(
    "added", ["<script>window.ran = true</script>", "<img src=x onerror='window.ran = true'>"]
)
def test_the_browser_runs_no_script_that_is_written_into_a_page(live_server, browser, added):
    page = browser.new_page()
    page.goto(f"{live_server.url}/accounts/login/")
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate(
            "html => document.body.append(document.createRange().createContextualFragment(html))", added
        )
    assert page.evaluate("window.ran") is None
    page.close()
