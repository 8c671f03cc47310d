"""A form is sent once, however it is clicked. test_every_page.py shows that this holds for all forms."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from reviewapp.api import tokens
from reviewapp.certificates.models import Audit
from reviewapp.projects.models import Project
from tests.browser import sign_in
from tests.certificates import scene as audits


@pytest.fixture
def visit(live_server, page, lead):
    sign_in(page, lead, live_server.url)
    yield lambda route, *arguments: page.goto(live_server.url + reverse(route, args=arguments))
    page.goto("about:blank")


@pytest.fixture
def posts(page):
    """The POSTs that the page makes. Each waits until the test lets it go on."""
    waiting = []
    page.route(
        "**/*", lambda route: waiting.append(route) if route.request.method == "POST" else route.continue_()
    )
    return waiting


def centre(page, button):
    box = page.get_by_role("button", name=button).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def let_through(page, posts):
    page.wait_for_timeout(200)
    [only] = posts
    posts.clear()
    only.continue_()


def name_a_project(page, visit):
    visit("projects:new")
    page.fill("[name=name]", "Twice")
    page.fill("[name=entity]", "places")


def test_clicks_and_enter_while_a_form_is_on_its_way_make_one_project(page, visit, posts):
    name_a_project(page, visit)
    place = centre(page, "Create project")
    for _ in range(3):
        page.mouse.click(*place, delay=30)
        page.keyboard.press("Enter")
    let_through(page, posts)
    expect(page.get_by_role("heading", name="Twice")).to_be_visible()
    assert Project.objects.filter(name="Twice").count() == 1


def test_a_double_click_shows_the_tokens_secret_and_a_reload_sends_nothing(page, visit, posts, lead):
    visit("tokens")
    page.get_by_label("What it is for").fill("Nightly export")
    page.mouse.dblclick(*centre(page, "Create token"), delay=50)
    let_through(page, posts)
    assert tokens.owner_of(page.get_by_label("Your new token").input_value()) == lead
    page.wait_for_load_state()
    page.reload(timeout=10_000)
    assert (posts, lead.tokens.count()) == ([], 1)


def test_the_second_half_of_a_double_click_does_nothing_on_the_next_page(page, visit, project):
    visit("projects:members", project.pk)
    with page.expect_navigation():
        page.mouse.click(*centre(page, "Create link"))
    link = page.get_by_label("Invitation link").input_value()
    page.mouse.move(*centre(page, "Create link"))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(300)
    assert (page.get_by_label("Invitation link").input_value(), project.invitations.count()) == (link, 1)


@pytest.mark.parametrize(
    "interruption",
    # Playwright switches off the cache from which the back button restores pages, so its event stands in.
    ["stop()", "dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))"],
    ids=["stop", "back"],
)
def test_a_form_works_again_after_the_stop_or_back_button(page, visit, interruption):
    name_a_project(page, visit)
    # No content: the browser stays on the page, as it was left.
    page.route("**/new/", lambda route: route.fulfill(status=204))
    script = """async () => {
        const button = document.querySelector("main button");
        button.dataset.busy = "Creating";
        button.click();
        const sending = [button.textContent, button.ariaDisabled];
        await new Promise((done) => setTimeout(done));
        INTERRUPTION;
        return [sending, [button.textContent, button.ariaDisabled]];
    }"""
    states = page.evaluate(script.replace("INTERRUPTION", interruption))
    page.wait_for_timeout(300)
    assert states == [["Creating", "true"], ["Create project", None]]
    page.unroute("**/new/")
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_role("heading", name="Twice")).to_be_visible()


def test_a_form_that_htmx_sends_waits_for_its_response_and_then_works_again(page, visit, posts):
    name_a_project(page, visit)
    page.locator("main form").evaluate(
        "(form) => { form.setAttribute('hx-post', location.pathname); htmx.process(form); }"
    )
    for _ in range(2):
        page.press("[name=name]", "Enter")
    page.wait_for_timeout(200)
    posts.pop().abort()
    expect(page.locator("#request-failed")).to_be_visible()
    page.wait_for_timeout(200)
    assert posts == []
    page.press("[name=name]", "Enter")
    page.wait_for_timeout(200)
    assert len(posts) == 1


@pytest.mark.parametrize(
    ("button", "warning", "state"),
    [
        ("Abandon", "no certificate", Audit.State.ABANDONED),
        ("Close now", "count as wrong", Audit.State.FAILED),
    ],
)
def test_ending_an_audit_early_needs_a_confirmation(
    page, visit, lead, vocabulary, corpus, button, warning, state
):
    audit, asked = audits.start(lead, audits.sixty_records(corpus, lead)), []
    visit("certificates:detail", corpus.project_id, audit.number)
    page.get_by_text("End it early").click()
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.get_by_role("button", name=button).click()
    assert warning in asked[0]
    assert Audit.objects.get().is_open
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()
    assert Audit.objects.get().state == state
