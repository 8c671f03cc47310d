from playwright.sync_api import expect


def test_a_lead_goes_from_the_run_to_a_rule_its_records_and_a_synonym(
    live_server, page, client, lead, worked, sheet, address
):
    sheet(worked)
    client.force_login(lead)
    cookies = [
        {"name": name, "value": each.value, "url": live_server.url} for name, each in client.cookies.items()
    ]
    page.context.add_cookies(cookies)
    page.goto(live_server.url + worked.get_absolute_url())
    expect(page.locator("#report-summary")).to_contain_text("The layers")
    page.get_by_role("link", name="Open the report").click()
    page.get_by_role("button", name="Use judge passes").click()
    expect(page.locator(".dial .current")).to_contain_text("Judge passes")
    page.locator(".dial .current").get_by_role("link", name="Held: 3").click()
    expect(page.locator("mark")).to_have_text(["woozy", "sore knee", "the tablets"])

    page.goto(live_server.url + address(worked, "todo"))
    page.get_by_role("row", name="sore knee").get_by_role("link", name="Add a synonym").click()
    page.get_by_label("Concept").fill("joint pain")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Add as a synonym of Arthralgia").click()
    expect(page.get_by_role("row", name="sore knee")).to_contain_text("Arthralgia")
