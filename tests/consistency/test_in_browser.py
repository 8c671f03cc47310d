import json

from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from tests.consistency.models import POST, Lister


def test_a_lead_estimates_cancels_resumes_sorts_downloads_and_adopts(
    live_server, page, client, lead, project, models, work
):
    def accessible():
        found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
        return [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []

    models.script = Lister([["rash", "nausea", "tablets"], ["rash", "tablets"]], deny={"tablets", "gout"})
    client.force_login(lead)
    page.context.add_cookies(
        [{"name": name, "value": each.value, "url": live_server.url} for name, each in client.cookies.items()]
    )
    page.goto(live_server.url + reverse("consistency:list", args=[project.pk]))
    page.get_by_role("link", name="New experiment").click()
    expect(page.get_by_label("Your survey question")).to_be_hidden()
    for label, value in (("Your text", POST), ("Temperatures", "0 0.4"), ("Trials", "2"), ("Decoys", "gout")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Estimate").click()
    expect(page.locator(".lab-cost")).to_contain_text("about 48")
    assert accessible()

    page.get_by_role("button", name="Start the experiment").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("h1")).to_contain_text("Running")
    work()
    expect(page.locator("h1")).to_contain_text("Finished", timeout=30_000)
    expect(page.locator(".lab-chart .marker")).to_have_count(4 * 4)
    assert accessible()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    assert [cell["raw"]["items"] for cell in json.loads(download.value.path().read_text())["cells"]] == [
        3
    ] * 4

    page.get_by_role("link", name="Hard at 0.4").click()
    for standing, words in (("stable", "rash"), ("missed", "nausea"), ("repudiated", "tablets")):
        expect(page.locator(f".prose mark.{standing}")).to_have_text(words)
    for order in (["nausea", "rash", "tablets"], ["tablets", "rash", "nausea"]):
        page.get_by_role("link", name="Item", exact=True).click()
        expect(page.locator("#items tbody th")).to_have_text(order)
    assert accessible()
    page.get_by_role("button", name="Adopt this model and temperature").click()
    expect(page.get_by_role("row", name="Hard at 0.4")).to_contain_text("In use")
    project.refresh_from_db()
    assert project.reading_temperature == 0.4
