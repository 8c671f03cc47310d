import json

import pytest

from pipeline.documents import Annotation
from pipeline.records import Answer, AnswerKind, AnswerSource, Mention, Record
from pipeline.verdicts import Cause, Judgement, JudgeOutcome
from reviewapp.exports.options import Content
from reviewapp.exports.records import run_lines
from reviewapp.jobs.models import Job
from reviewapp.projects.models import Corpus
from tests import builders
from tests.exports.reading import export, lines
from tests.review import scene

pytestmark = pytest.mark.usefixtures("vocabulary")


def test_a_correction_carries_what_the_model_said_and_what_the_person_saw(corpus, lead, annotator, scientist):
    judged = Judgement(JudgeOutcome.WRONG, line=2, reason="Too broad.", by="model")
    document = builders.document(corpus, "💊 Felt out of it.", "007")
    [record] = scene.rerun(
        corpus, lead, {document: [builders.record(document.text, (7, 16), judgement=judged)]}
    )
    scene.decide(annotator, record, "S:2", shown={"menu": [["S:1", "Headache"]]}, seconds=2.5)

    [line] = lines(export(scientist))

    [mention] = line["mentions"]
    assert (line["id"], line["text"], line["reading"]["state"]) == ("007", document.text, "read")
    assert (mention["spans"], mention["quote"], mention["codes"]) == ([[7, 16]], "out of it", ["S:2"])
    assert mention["names"] == [record.run.vocabulary.concepts.get(code="S:2").name]
    assert (mention["status"], mention["provenance"], mention["reviewer"]) == (
        "reviewed",
        "person",
        "annotator",
    )
    assert mention["decision"]["shown"] == {"menu": [["S:1", "Headache"]]}
    assert (mention["proposed"]["code"], mention["proposed"]["source"]) == ("S:1", "model")
    assert [each["code"] for each in mention["menu"]] == ["S:1", "S:2", "S:3", "S:4", "S:5"]
    assert mention["verdicts"]["judgement"] == {
        "outcome": "wrong",
        "line": 2,
        "reason": "Too broad.",
        "by": "model",
        "cause": None,
        "probability": None,
    }
    assert mention["verdicts"]["voting"]["outcome"] == "not_run"


def test_the_correction_set_has_rejections_apart_and_no_undecided_record(corpus, lead, annotator):
    first, second, *_ = scene.run(corpus, lead, "[Ache], [tired], [odd] and {rash}.", "[Nothing] decided.")
    scene.decide(annotator, first)
    scene.decide(annotator, second, to=[])

    [line] = lines(export(lead))

    assert [(each["quote"], each["codes"], each["answer"]) for each in line["mentions"]] == [
        ("Ache", [], "no_concept")
    ]
    assert [(each["quote"], each["proposed"]["code"]) for each in line["rejections"]] == [("tired", "S:1")]


def test_all_records_are_shipped_held_and_reviewed_with_shipped_ones_unaudited(corpus, lead, annotator):
    first, *_ = scene.run(corpus, lead, "[Ache], [odd] and {rash}.")
    scene.decide(annotator, first, "S:2")

    row = export(lead, content=Content.RECORDS)

    assert [(each["status"], each["provenance"], each["audited"]) for each in lines(row)[0]["mentions"]] == [
        ("reviewed", "person", None),
        ("held", "pipeline", None),
        ("shipped", "pipeline", False),
    ]
    assert row.manifest["certificate"] is None
    assert row.manifest["counts"]["by_status"] == {"shipped": 1, "held": 1, "reviewed": 1}


def test_what_the_model_said_is_what_the_person_was_asked_even_after_another_run(corpus, lead, annotator):
    [record] = scene.run(corpus, lead, "[Ache].")
    scene.decide(annotator, record, "S:2")
    scene.rerun(corpus, lead, {record.document: [builders.record("Ache.", (0, 4), code="S:2")]})

    row = export(lead)

    proposed = lines(row)[0]["mentions"][0]["proposed"]
    assert (proposed["run"], proposed["code"]) == (1, "S:1")
    assert [run["number"] for run in row.manifest["runs"]] == [1, 2]


def test_a_moved_boundary_keeps_the_models_own(corpus, lead, annotator):
    [record] = scene.run(corpus, lead, "Bad [ache].")
    scene.decide(annotator, record, to=[Annotation(((0, 8),), ("S:1",), denied=True)])

    [mention] = lines(export(lead))[0]["mentions"]

    assert (mention["quote"], mention["denied"], mention["proposed"]["quote"]) == ("Bad ache", True, "ache")


@pytest.fixture
def troubled_run(corpus, lead):
    read, empty = builders.document(corpus, "Ache.", "read"), builders.document(corpus, "Fine.", "empty")
    unplaced = Mention((), "hair loss", frozenset({"model"}))
    unanswered = Record(unplaced, (), Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL, cause=Cause.TIMEOUT))
    run = builders.run(corpus, lead, {read: [unanswered, builders.record("Ache.", (0, 4))], empty: []})
    run.work.create(
        document=builders.document(corpus, "x", "failed"), state=Job.State.FAILED, error="Too slow."
    )
    run.work.create(document=builders.document(corpus, "y", "waiting"), state=Job.State.WAITING)
    unread = [{"reader": "model", "span": [0, 1], "cause": "truncated"}]
    run.work.create(
        document=builders.document(corpus, "z", "half"), state="failed", stored=True, unread=unread
    )
    return run


@pytest.mark.parametrize("way", ["export", "run_lines"])
def test_a_document_that_was_not_read_never_says_that_it_has_no_mentions(troubled_run, lead, way):
    if way == "export":
        found = lines(export(lead, content=Content.RECORDS))
    else:
        found = [json.loads(line) for line in run_lines(troubled_run)]

    assert [(line["id"], line["reading"]["state"], line["mentions"]) for line in found[1:]] == [
        ("empty", "read", []),
        ("failed", "failed", None),
        ("waiting", "not_read", None),
        ("half", "partly_read", []),
    ]
    assert found[2]["reading"]["cause"] == "Too slow."
    unplaced = found[0]["mentions"][1]
    assert (unplaced["spans"], unplaced["quote"], unplaced["answer"]) == ([], "hair loss", "no_answer")
    assert unplaced["proposed"]["cause"] == "timeout"


def test_a_runs_lines_are_its_own_answers_whatever_came_later(corpus, lead, annotator):
    held, _ = scene.run(corpus, lead, "[Ache] and {rash}.")
    scene.decide(annotator, held, "S:2")
    scene.rerun(corpus, lead, {held.document: []})
    builders.document(corpus, "Added later.")

    [line] = run_lines(held.run)

    assert "\n" not in line
    assert [(each["codes"], each["status"]) for each in json.loads(line)["mentions"]] == [
        (["S:1"], "held"),
        (["S:1"], "shipped"),
    ]


def test_documents_of_two_corpora_never_share_an_id(project, corpus, lead):
    other = Corpus.objects.create(project=project, name="Letters")
    builders.document(other, "Second.", "1"), builders.document(corpus, "First.", "1")

    both = lines(export(lead, content=Content.RECORDS))

    assert {line["text"]: line["id"] for line in both} == {"First.": "1", "Second.": f"1@{other.pk}"}
    assert lines(export(lead, content=Content.RECORDS, corpora=(other.pk,)))[0]["id"] == "1"
