from django.conf import settings
from playwright.sync_api import expect

SLOW = 60_000


def test_a_new_token_works_in_the_reference_which_asks_no_other_server(live_server, client, page, lead):
    client.force_login(lead)
    name, asked, faults = settings.SESSION_COOKIE_NAME, [], []
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.set_default_timeout(SLOW)
    page.goto(f"{live_server.url}/accounts/tokens/")
    page.get_by_label("What it is for").fill("Nightly export")
    page.get_by_role("button", name="Create token").click()
    secret = page.get_by_label("Your new token").input_value()

    page.get_by_role("link", name="API reference").click()
    page.locator("button.authorize").click()
    page.locator(".auth-container input").fill(secret)
    page.locator(".auth-container button.authorize").click()
    page.locator(".auth-container .btn-done").click()
    page.get_by_text("List Projects").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text("Adverse reactions", timeout=SLOW)
    assert [url for url in asked if not url.startswith((live_server.url, "blob:", "data:"))] == []
    assert faults == []
