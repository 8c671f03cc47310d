import re

import pytest
from django.urls import reverse

from tests.consistency.models import POST, Lister

FORM = {
    "subject": "symptoms",
    "text": POST,
    "sample": 3,
    "models": ["reader"],
    "pairs": ["soft", "own"],
    "survey": "Name the {subject}.",
    "presence": 'Is "{item}" one of them?',
    "temperatures": "0,0.8",
    "trials": 2,
    "decoys": "gout\r\n",
    "most_items": 40,
    "seed": 0,
}


@pytest.fixture
def address(project):
    return lambda name, *arguments: reverse(f"consistency:{name}", args=[project.pk, *arguments])


@pytest.fixture
def get(client, lead, address):
    client.force_login(lead)
    return lambda name, *arguments, **query: client.get(address(name, *arguments), query).text


def test_an_experiment_starts_only_as_it_was_estimated(start, get, client, address, project, work):
    assert "No experiments yet" in get("list")
    page = client.post(address("new"), FORM).text
    assert "about 48, and at most 656" in page
    estimated = {"estimated": re.search(r'name="estimated" value="(\w+)"', page)[1]}
    assert "has not started" in client.post(address("new"), FORM | estimated | {"trials": 3}).text
    assert not project.experiments.exists()

    assert "0 <span" in client.post(address("new"), FORM | estimated, follow=True).text
    client.post(address("cancel", 1))
    assert "Cancelled" in get("list")
    client.post(address("resume", 1))
    work()
    page = get("detail", 1)
    assert "Name the symptoms." in page
    assert (page.count("<figure"), "Own at 0.8" in page, "hx-trigger" in page) == (4, True, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"temperatures": "0,4"}, "a point for decimals"), ({"decoys": "rash"}, "cannot be a decoy")],
)
def test_a_refused_form_keeps_the_text(start, get, client, address, change, message):
    page = client.post(address("new"), FORM | change).text
    assert message in page
    assert POST in page


def test_without_a_model_server_the_form_says_so(get):
    assert "not answering" in get("new")


def test_a_cell_marks_its_text_and_sorts_its_items(start, work, get, models):
    models.script = Lister([["rash", "nausea", "tablets", "<b>x</b>"], ["rash", "tablets"]], deny={"tablets"})
    start(text=f"{POST} <i>{{{{ 7*7 }}}}</i>")
    work()
    page = get("cell", 1, 1)
    marks = re.findall(r'<mark class="(\w+)" title="[^"]*">(\w+)', page)
    assert marks == [("repudiated", "tablets"), ("missed", "nausea"), ("stable", "rash")]
    assert ("&lt;i&gt;{{ 7*7 }}" in page, "<b>" in page, page.count("Not in the text")) == (True, False, 1)

    def first(order):
        return re.search(r'<th scope="row">(\S+)\n', get("cell", 1, 1, sort=order))[1]

    assert [first(order) for order in ("-repudiated", "item", "nonsense")] == [
        "tablets",
        "&lt;b&gt;x&lt;/b&gt;",
        "rash",
    ]


def test_the_page_warns_of_a_model_that_agrees_with_anything_and_leads_to_malformed_replies(
    start, work, get, models
):
    models.script = Lister([["rash"], '["ra'])
    experiment = start(decoys=["gout"])
    work()
    assert "said yes to most decoys" in get("detail", 1, merge="by_spelling")
    assert get("calls", 1, cell=1, malformed="").count("not in the form asked for") == 1
    assert "[&quot;ra" in get("call", 1, experiment.batches.get().calls.exclude(cause="").get().pk)


def test_one_press_adopts_a_cell(start, work, get, client, address):
    start()
    work()
    assert "In use" not in get("detail", 1)
    assert "In use" in client.post(address("adopt", 1, 1), follow=True).text
    assert "has no cell 2" in client.post(address("adopt", 1, 2), follow=True).text


def test_adopting_the_judges_model_says_that_it_will_judge_itself(start, work, get, client, address):
    start(models=["reader", "judge"])
    work()
    assert "same model as the reader" not in client.post(address("adopt", 1, 1), follow=True).text
    assert "judge is the same model as the reader" in client.post(address("adopt", 1, 2), follow=True).text


def test_a_cell_shows_what_of_the_key_no_survey_listed(start, work, get):
    start(key="rash\nheadache | head pain\n? joint pain")
    work()
    assert re.findall(r'row">([\w ]+) <span class="badge badge-bad">Never listed', get("cell", 1, 1)) == [
        "headache or head pain"
    ]


def test_a_scientist_reads_and_downloads_and_nobody_else_looks(
    start, work, client, address, scientist, annotator, outsider
):
    start()
    work()
    client.force_login(scientist)
    assert client.get(address("download", 1, "items.csv")).content.startswith(b"\xef\xbb\xbfcell,model")
    assert client.get(address("download", 1, "results.json")).json()["cells"][0]["raw"]["items"] == 3
    changes = [address("new"), address("cancel", 1), address("resume", 1), address("adopt", 1, 1)]
    assert {client.post(each).status_code for each in changes} == {403}
    pages = [address("list"), address("detail", 1), address("cell", 1, 1), address("calls", 1)]
    for person, status in ((scientist, 200), (annotator, 403), (outsider, 404)):
        client.force_login(person)
        assert {client.get(each).status_code for each in pages} == {status}
