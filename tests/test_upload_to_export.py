"""The main job with nothing scripted: real workers, real Ollama, the real encoder and real Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.instance import JUDGE, READER, Instance

VOCABULARY = """\
code,name,synonyms
S:1,Drowsiness,Sleepiness
S:2,Headache,Head pain
S:3,Nausea,
S:4,Skin rash,Rash
S:5,Common cold,Cold
S:6,Chills,Cold
"""
# "Cold" names two concepts, so that record is held whoever finds it.
POSTS = """\
id,text
001,I have had a cold since Monday.
002,A headache every afternoon and some nausea.
"""
MINUTES = 300_000


@pytest.fixture
def instance():
    with Instance(reader=READER, judge=JUDGE) as running:
        yield running


def upload(page, address, name, content):
    page.goto(address)
    page.locator("[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    )
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Import").click()
    expect(page.locator("main").get_by_text("Imported").first).to_be_visible(timeout=MINUTES)


def invited(lead, project, new_page, role):
    lead.goto(f"{project}settings/members/")
    lead.get_by_label("Role", exact=True).select_option(role)
    lead.get_by_role("button", name="Create link").click()
    page = new_page()
    page.goto(lead.get_by_label("Invitation link").input_value())
    page.get_by_label("Username").fill(role)
    for box in page.locator("[type=password]").all():
        box.fill("a long phrase for a test")
    page.get_by_role("button", name="Create account and join").click()
    return page


def exported(page, project, content):
    page.goto(f"{project}exports/new/")
    page.locator(f"[name=content][value={content}]").check(force=True)
    page.get_by_role("button", name="Start the export").click()
    with page.expect_download(timeout=MINUTES) as download:
        page.get_by_role("link", name="data.jsonl").click(timeout=MINUTES)
    return [json.loads(line) for line in download.value.path().read_text().splitlines()]


def test_a_lead_runs_an_annotator_corrects_and_a_scientist_downloads(instance, new_page):
    lead = new_page()
    lead.goto(instance.url)
    lead.get_by_label("Username").fill(instance.username)
    lead.get_by_label("Password", exact=True).fill(instance.password)
    lead.get_by_role("button", name="Sign in").click()
    lead.goto(f"{instance.url}/projects/new/")
    lead.get_by_label("Name").fill("Side effects")
    lead.get_by_label("What to look for").fill("symptoms")
    lead.get_by_role("button", name="Create project").click()
    project = lead.url

    lead.goto(f"{project}settings/examples/new/")
    box = lead.get_by_label("Text", exact=True)
    box.fill("I got a fever and then hiccups.")
    for span in ([8, 13], [23, 30]):
        box.focus()
        box.evaluate("(box, span) => box.setSelectionRange(...span)", span)
        lead.keyboard.press("Enter")
    lead.get_by_role("button", name="Save example").click()
    upload(lead, f"{project}vocabulary/upload/", "symptoms.csv", VOCABULARY)
    upload(lead, f"{project}corpora/upload/", "posts.csv", POSTS)

    lead.goto(f"{project}runs/new/")
    lead.get_by_role("button", name="Start the run").click(timeout=MINUTES)
    expect(lead.get_by_text("Model calls")).to_be_visible(timeout=MINUTES)
    instance.stop("ollama")
    expect(lead.get_by_text("The model server is not answering.")).to_be_visible(timeout=MINUTES)
    instance.start("ollama")
    expect(lead.get_by_role("heading", name="Run 1 Finished", exact=True)).to_be_visible(timeout=MINUTES)

    annotator = invited(lead, project, new_page, "annotator")
    annotator.goto(f"{project}review/")
    expect(annotator.locator("#evidence")).to_contain_text("Model's verdict")
    quote = annotator.locator("#text mark").first.text_content()
    annotator.get_by_role("option", name="Common cold").dblclick()
    expect(annotator.get_by_text("1 done today")).to_be_visible()

    scientist = invited(lead, project, new_page, "scientist")
    [document] = exported(scientist, project, "corrections")
    [correction] = document["mentions"]
    assert (document["id"], correction["quote"], correction["codes"]) == ("001", quote, ["S:5"])
    assert (correction["status"], correction["reviewer"]) == ("reviewed", "annotator")
    votes = correction["verdicts"]["voting"]["votes"]
    assert [vote["kind"] in ("concept", "none_on_menu") for vote in votes] == [True] * 3
    assert correction["verdicts"]["judgement"]["outcome"] in (
        "right",
        "wrong",
        "not_on_menu",
        "not_a_mention",
    )

    documents = exported(scientist, project, "records")
    assert [each["reading"]["state"] for each in documents] == ["read", "read"]
    quoted_by_the_model = {
        " ".join(each["text"][start:end] for start, end in mention["spans"])
        for each in documents
        for mention in each["mentions"]
        if "model" in mention["proposed"]["readers"]
    }
    assert any(name in words for words in quoted_by_the_model for name in ("cold", "headache", "nausea"))
