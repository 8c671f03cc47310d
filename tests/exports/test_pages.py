import hashlib
import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from pipeline.formats.writers.registry import Format
from pipeline.formats.writers.splits import SplitShares
from reviewapp.exports.models import Export
from reviewapp.exports.options import Content, Options
from reviewapp.review.models import Policy
from tests.exports.reading import export
from tests.review import scene

FORM = {"content": "corrections", "format": "native"}


@pytest.fixture
def decided(vocabulary, corpus, lead, annotator):
    [record] = scene.run(corpus, lead, "An [ache].")
    return scene.decide(annotator, record, "S:7")


def address(name, row, *more):
    return reverse(f"exports:{name}", args=[row.project_id, row.pk, *more])


def test_the_request_returns_at_once_and_a_worker_writes_the_files(client, project, scientist, decided, work):
    client.force_login(scientist)

    waiting = client.post(reverse("exports:new", args=[project.pk]), FORM, follow=True)
    row = Export.objects.get()
    early = client.get(address("download", row), follow=True)
    work()
    archive = zipfile.ZipFile(io.BytesIO(client.get(address("download", row)).getvalue()))

    assert "Waiting for a worker" in waiting.text
    assert "is not ready yet" in early.text
    files = {name.removeprefix(f"{row.name}/"): archive.read(name) for name in archive.namelist()}
    assert list(files) == ["data.jsonl", "manifest.json", "README.md"]
    [listed] = json.loads(files["manifest.json"])["files"]
    assert (listed["sha256"], listed["rows"]) == (hashlib.sha256(files["data.jsonl"]).hexdigest(), 1)
    assert client.get(address("file", row, "data.jsonl")).getvalue() == files["data.jsonl"]
    assert [event.action for event in project.events.filter(actor=scientist).order_by("pk")] == [
        f"started the export “{row}”",
        f"downloaded the export “{row}”",
        f"downloaded data.jsonl of the export “{row}”",
    ]


def test_the_form_passes_every_choice_on(client, project, corpus, lead, decided):
    earlier = export(lead)
    client.force_login(lead)
    chosen = {
        "content": "records",
        "format": "csv",
        "no_text": "on",
        "corpora": corpus.pk,
        "since": earlier.pk,
    }
    chosen |= {"reviewers": "annotator", "metadata": " site = north=2 \r\n", "adjudicated_only": "on"}
    chosen |= {"split": "on", "validation": 0, "test": 25, "seed": 7, "name": "second"}

    client.post(reverse("exports:new", args=[project.pk]), chosen)

    assert Export.objects.get(name="second").options == Options(
        Content.RECORDS,
        Format.CSV,
        corpora=(corpus.pk,),
        metadata={"site": "north=2"},
        reviewers=("annotator",),
        adjudicated_only=True,
        since=earlier.pk,
        text=False,
        split=SplitShares(0, 25, 7),
    )


def test_only_someone_who_could_give_a_second_review_is_warned(
    client, project, vocabulary, corpus, lead, annotator, scientist
):
    Policy.objects.create(project=project, second_share=100)
    theirs, own = scene.run(corpus, lead, "An [ache], and [tired].")
    scene.decide(annotator, theirs, "S:7")
    scene.decide(lead, own, "S:1")
    pages = reverse("exports:new", args=[project.pk]), export(lead).get_absolute_url()

    client.force_login(lead)
    assert all("1 by other people waits for a blind second" in client.get(page).text for page in pages)
    client.force_login(scientist)
    assert not any("blind second" in client.get(page).text for page in pages)


def test_a_name_is_never_reused(client, project, lead):
    first, second = export(lead), export(lead)
    client.force_login(lead)

    response = client.post(reverse("exports:new", args=[project.pk]), FORM | {"name": first.name})

    assert second.name == f"{first.name}-2"
    assert "Choose another name" in response.text


def test_annotators_are_refused_and_outsiders_find_nothing(
    client, project, lead, annotator, outsider, decided
):
    row = export(lead)
    pages = [reverse(f"exports:{name}", args=[project.pk]) for name in ("list", "new")]
    pages += [address("detail", row), address("download", row), address("file", row, "data.jsonl")]

    for user, status in ((lead, 200), (annotator, 403), (outsider, 404)):
        client.force_login(user)
        assert {client.get(page).status_code for page in pages} == {status}
    own = outsider.memberships.get().project_id
    assert client.get(reverse("exports:download", args=[own, row.pk])).status_code == 404


def test_a_name_stays_text_in_the_page_the_card_and_the_header(client, lead, decided):
    row = export(lead, name='=1+1 <b>x</b> {{ 7*7 }} "../é"')
    client.force_login(lead)

    card = client.get(address("file", row, "README.md"))

    for text in (client.get(row.get_absolute_url()).text, card.getvalue().decode()):
        assert "=1+1 &lt;b&gt;x&lt;/b&gt; {{ 7*7 }}" in text
    assert card["Content-Disposition"] == "attachment; filename*=utf-8''11-bxb-77-%C3%A9-README.md"


def test_deleting_takes_the_files_and_is_for_the_lead_or_whoever_asked(
    client, lead, scientist, decided, django_capture_on_commit_callbacks
):
    leads, own = export(lead), export(scientist)
    client.force_login(scientist)

    with django_capture_on_commit_callbacks(execute=True):
        statuses = [client.post(address("delete", row)).status_code for row in (leads, own)]

    assert statuses == [403, 302]
    assert [default_storage.exists(row.stored_in) for row in (leads, own)] == [True, False]
    assert list(Export.objects.all()) == [leads]


def test_a_lost_or_unknown_file_is_explained(client, lead, decided):
    row = export(lead)
    default_storage.delete(f"{row.stored_in}/data.jsonl")
    client.force_login(lead)

    assert "no longer in the server" in client.get(address("download", row), follow=True).text
    assert "has no such file" in client.get(address("file", row, "other"), follow=True).text


def test_an_export_of_nothing_says_why(client, lead):
    client.force_login(lead)

    assert "Nobody has decided anything yet" in client.get(export(lead).get_absolute_url()).text
