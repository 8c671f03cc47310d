import io
import zipfile
from dataclasses import replace
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest
from django.utils import timezone

from pipeline.documents import Status
from pipeline.formats.writers.registry import Format
from pipeline.formats.writers.splits import SplitShares
from pipeline.records import MenuLine
from pipeline.verdicts import Judgement, JudgeOutcome
from reviewapp.errors import UserError
from reviewapp.exports.options import Content
from reviewapp.projects.models import Corpus, Document
from reviewapp.review import notes, undoing
from reviewapp.review.deciding import Subject
from reviewapp.review.models import Policy
from reviewapp.runs.models import Run
from tests import builders
from tests.exports.reading import content, export, lines, mark_complete, quotes
from tests.review import scene

pytestmark = pytest.mark.usefixtures("vocabulary")


def test_corpus_and_metadata_choose_documents(project, corpus, lead):
    other = Corpus.objects.create(project=project, name="Letters")
    north, _ = scene.run(corpus, lead, "[Ache].", "[Rash].")
    scene.run(other, lead, "[Chills].")
    Document.objects.filter(pk=north.document_id).update(metadata={"site": "north", "year": "2024"})

    assert quotes(export(lead, content=Content.RECORDS, corpora=(other.pk,))) == ["Chills"]
    assert quotes(export(lead, content=Content.RECORDS, metadata={"site": "north"})) == ["Ache"]
    assert quotes(export(lead, content=Content.RECORDS, metadata={"site": "north", "year": "2025"})) == []


def test_status_reviewer_and_date_choose_mentions(corpus, lead, annotator, teammate):
    first, second, *_ = scene.run(corpus, lead, "[Ache], [tired], [odd] and {rash}.")
    scene.decide(annotator, first, "S:1")
    scene.decide(teammate, second, "S:1")
    today, day = timezone.localdate(), timedelta(days=1)

    def kept(**filters):
        return quotes(export(lead, content=Content.RECORDS, **filters))

    assert kept(statuses=(Status.SHIPPED, Status.REVIEWED)) == ["Ache", "tired", "rash"]
    assert kept(statuses=(Status.HELD,)) == ["odd"]
    assert kept(reviewers=("teammate",)) == ["tired"]
    assert kept(decided_from=today, decided_until=today) == ["Ache", "tired"]
    assert kept(decided_from=today + day) == kept(decided_until=today - day) == []


def test_an_agreed_pair_counts_once_and_a_dispute_only_when_adjudicated(
    project, corpus, lead, annotator, teammate
):
    Policy.objects.create(project=project, second_share=100)
    agreed, disputed = scene.run(corpus, lead, "[Ache] and [tired].")
    for user, code in ((annotator, "S:1"), (teammate, "S:2")):
        scene.decide(user, agreed, "S:7")
        last = scene.decide(user, disputed, code)

    before = export(lead)
    scene.decide(lead, disputed, "S:3", seen=last.pk)

    [mention] = lines(before)[0]["mentions"]
    assert (mention["reviewer"], mention["decision"]["confirmed_by"]) == ("annotator", "teammate")
    assert before.manifest["counts"]["disputes"] == 1
    assert quotes(export(lead, reviewers=("teammate",))) == ["Ache"]
    assert quotes(export(lead, adjudicated_only=True)) == ["tired"]


def test_since_a_snapshot_gives_what_is_new_and_names_what_was_withdrawn(project, corpus, lead, annotator):
    kept, changed, undone, new = scene.run(corpus, lead, "[Ache].", "[Tired].", "[Odd].", "[Rash].")
    scene.decide(annotator, kept, "S:1")
    replaced, taken_back = scene.decide(annotator, changed, "S:1"), scene.decide(annotator, undone, "S:1")
    earlier = export(lead)
    undoing.undo(user=annotator, project=project)
    scene.decide(annotator, changed, "S:2", seen=replaced.pk)
    scene.decide(annotator, new, "S:1")

    later = export(lead, since=earlier.pk)

    assert [(line["text"], len(line["mentions"]), line["withdrawn"]) for line in lines(later)] == [
        ("Tired.", 1, [replaced.pk]),
        ("Odd.", 0, [taken_back.pk]),
        ("Rash.", 1, []),
    ]
    assert quotes(earlier) == ["Ache", "Tired", "Odd"]
    assert lines(export(lead, since=later.pk)) == []


def test_a_decision_that_an_undo_brings_back_is_new_again(project, corpus, lead, annotator):
    [record] = scene.run(corpus, lead, "[Ache].")
    scene.decide(annotator, record, "S:2", seen=scene.decide(annotator, record, "S:1").pk)
    earlier = export(lead)
    undoing.undo(user=annotator, project=project)

    assert lines(export(lead, since=earlier.pk))[0]["mentions"][0]["codes"] == ["S:1"]


def test_all_records_since_a_snapshot_are_those_of_documents_read_after_it(corpus, lead):
    old, new = scene.run(corpus, lead, "[Ache].", "{Rash}.")
    old.document.work.update(finished_at=timezone.now())
    earlier = export(lead, content=Content.RECORDS)
    new.document.work.update(finished_at=timezone.now())

    assert quotes(export(lead, content=Content.RECORDS, since=earlier.pk)) == ["Rash"]


def test_text_stops_being_complete_where_a_filter_takes_a_mention_out(corpus, lead, annotator, teammate):
    first, _ = scene.run(corpus, lead, "An [ache]. A {rash}. Then fine.")
    scene.decide(teammate, first, "S:7")
    mark_complete(annotator, first.document)

    whole, filtered = export(lead), export(lead, reviewers=("teammate",))

    assert lines(whole)[0]["complete"] == [[0, 27]]
    assert [each["provenance"] for each in lines(whole)[0]["mentions"]] == ["person", "completion"]
    assert lines(filtered)[0]["complete"] == [[0, 9], [17, 27]]
    assert [row.manifest["counts"]["complete"]["documents"] for row in (whole, filtered)] == [1, 0]


def test_complete_text_with_no_mention_is_in_the_correction_set(corpus, lead, annotator):
    mark_complete(annotator, builders.document(corpus, "All is well."))

    assert [(line["mentions"], line["complete"]) for line in lines(export(lead))] == [([], [[0, 12]])]


@pytest.mark.parametrize("kind", [each for each in Format if not each.about.needs_text])
def test_without_text_no_file_has_a_word_of_the_document(project, corpus, lead, annotator, kind):
    document = corpus.documents.create(key="1", text="Zebra ache, zebra rash.", metadata={"title": "Zebra"})
    judged = Judgement(JudgeOutcome.WRONG, 2, "Zebra is no symptom.")
    records = [builders.record(document.text, span, judgement=judged) for span in ((0, 10), (12, 22))]
    remembered = MenuLine("S:2", "Headache", "zebra ache", 1.0)
    records = [
        replace(each, menu=(remembered, *each.menu), mention=replace(each.mention, expansion="Zebra"))
        for each in records
    ]
    first, second = scene.rerun(corpus, lead, {document: records})
    examples = [{"text": "Zebra", "mentions": []}]
    written = {"guidelines": "Zebra", "examples": examples, "synonyms": [["S:2", "zebra ache"]]}
    Run.objects.update(configuration=first.run.configuration | written)
    document.work.update(state="failed", error="Stopped at zebra.")
    scene.decide(annotator, first, "S:2", shown={"reason": "zebra"})
    notes.leave(user=annotator, project=project, subject=Subject.of(second), note="Zebra?")
    scene.decide(annotator, second, to=[])

    def readable(row):
        return "".join(opened(content(row, file["name"]), file["name"]) for file in row.files).lower()

    assert "zebra" in readable(export(lead, format=kind))
    assert "zebra" not in (left := readable(export(lead, format=kind, text=False)))
    assert "s:2" in left


def opened(data, name):
    if name.endswith(".parquet"):
        return str(pq.read_table(io.BytesIO(data)).to_pylist())
    if name.endswith(".xlsx"):
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            return "".join(book.read(each).decode() for each in book.namelist())
    return data.decode()


def test_splits_are_by_document_and_the_same_seed_gives_the_same_files(corpus, lead):
    for number in range(60):
        builders.document(corpus, f"Post {number % 40}.", str(number))

    def take(seed):
        return export(lead, content=Content.RECORDS, split=SplitShares(20, 20, seed))

    first = take(1)
    texts = [{line["text"] for line in lines(first, file["name"])} for file in first.data_files]

    assert [file["name"] for file in first.data_files] == ["train.jsonl", "validation.jsonl", "test.jsonl"]
    assert (sum(map(len, texts)), sum(file["rows"] for file in first.data_files)) == (40, 60)
    assert take(1).manifest["checksum"] == first.manifest["checksum"] != take(2).manifest["checksum"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"format": Format.TRIPLETS, "text": False}, "is made of text"),
        ({"statuses": (Status.SHIPPED,)}, "reviewed mentions only"),
        ({"decided_from": date(2026, 2, 1), "decided_until": date(2026, 1, 1)}, "Swap the two dates"),
        ({"split": SplitShares(50, 50)}, "leave some documents for training"),
        ({"split": SplitShares(-1, 10)}, "percentages"),
        ({"corpora": (10**30,)}, "no corpus"),
        ({"reviewers": ("outsider",)}, "Nobody called “outsider”"),
        ({"since": 10**30}, "finished export of this project"),
        ({"metadata": {"site": "\0"}}, "not text"),
        ({"name": "x" * 101}, "up to 100 characters"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_with_its_cause(project, lead, outsider, asked, message):
    with pytest.raises(UserError, match=message):
        export(lead, **asked)

    assert not project.exports.exists()
