from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from pipeline.documents import Annotation
from reviewapp.errors import UserError
from reviewapp.review import deciding, progress
from reviewapp.review.actions import Conflict
from reviewapp.review.append_only import erasing
from reviewapp.review.current import current_mentions
from reviewapp.review.deciding import Subject
from reviewapp.review.models import DecidedMention, Decision
from reviewapp.review.undoing import undo
from tests import builders
from tests.review.scene import SHIPS, current, decide, rerun, run, settled_wordings, standing

pytestmark = pytest.mark.usefixtures("vocabulary")


def test_a_decision_takes_the_place_of_its_record(corpus, lead, annotator):
    held, _, _ = run(corpus, lead, "[Foggy], {sleepy} and [sick]")
    decide(annotator, held, "S:2", "S:3")
    assert current(held.document) == [
        ("Foggy", ("S:2", "S:3"), "reviewed"),
        ("sleepy", ("S:1",), "shipped"),
        ("sick", ("S:1",), "held"),
    ]
    assert progress.counts(corpus.project) == progress.ReviewCounts(
        held=1, shipped=1, reviewed=1, done_today=1
    )


def test_the_database_refuses_to_change_or_delete_a_decision_except_by_erasure(corpus, lead):
    [record] = run(corpus, lead, "[Foggy]")
    decide(lead, record, "S:2")
    for change in (
        lambda: Decision.objects.update(note="x"),
        lambda: DecidedMention.objects.update(denied=True),
        lambda: DecidedMention.objects.all().delete(),
        lambda: record.document.delete(),
    ):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            change()
    with erasing():
        corpus.project.delete()
    assert not Decision.objects.exists()


def test_a_new_run_asks_nothing_that_was_settled_and_holds_what_only_overlaps(corpus, lead):
    rejected, moved = run(corpus, lead, "A [cold] day, bad head [pain] and a rash")
    document, text = moved.document, moved.document.text
    decide(lead, rejected, to=[])
    decide(lead, moved, to=[Annotation(((16, 25),), ("S:4",))])
    spans = [(2, 6), (16, 25), (12, 20), (32, 36)]
    again = rerun(corpus, lead, {document: [builders.record(text, span, check=SHIPS) for span in spans]})
    assert [each.standing for each in again] == ["settled", "settled", "open", "open"]
    again = rerun(corpus, lead, {document: [builders.record(text, (12, 20), check=SHIPS)]})
    assert standing(again[0]) == "conflict"
    assert current(document) == [("bad head", ("S:1",), "held"), ("head pain", ("S:4",), "reviewed")]


def test_the_parts_of_a_coordination_do_not_conflict(corpus, lead):
    document = builders.document(corpus, text := "muscle and joint pain")
    parts = [builders.record(text, (0, 6), (17, 21), check=SHIPS), builders.record(text, (11, 21))]
    _, joint = rerun(corpus, lead, {document: parts})
    decide(lead, joint, "S:9")
    assert current(document) == [("muscle pain", ("S:1",), "shipped"), ("joint pain", ("S:9",), "reviewed")]


def test_changing_one_part_of_a_split_keeps_the_other_and_undo_walks_back(corpus, lead, project):
    [record] = run(corpus, lead, "[muscle and joint pain]")
    parts = [Annotation(((0, 6), (17, 21)), ("S:8",)), Annotation(((11, 21),), ("S:7",))]
    split = decide(lead, record, to=parts)
    subject = Subject(record.document_id, parts[1].segments, seen=split.pk)
    deciding.decide(user=lead, project=project, subject=subject, mentions=[Annotation(((11, 21),), ("S:9",))])
    assert [codes for _, codes, _ in current(record.document)] == [("S:8",), ("S:9",)]
    assert standing(record) == "settled"
    undo(user=lead, project=project)
    assert [codes for _, codes, _ in current(record.document)] == [("S:8",), ("S:7",)]
    undo(user=lead, project=project)
    assert current(record.document) == [("muscle and joint pain", ("S:1",), "held")]
    with pytest.raises(UserError, match="nothing to undo"):
        undo(user=lead, project=project)


def test_a_token_sent_twice_decides_once_and_undoes_once(corpus, lead, project):
    first, second = run(corpus, lead, "[Foggy] and [sick]")
    decide(lead, first, "S:2")
    token = uuid4()
    assert decide(lead, second, "S:5", token=token) == decide(lead, second, "S:5", token=token)
    token = uuid4()
    assert undo(user=lead, project=project, token=token) == undo(user=lead, project=project, token=token)
    assert (standing(first), standing(second), Decision.objects.count()) == ("settled", "open", 3)


def test_a_decision_that_somebody_changed_cannot_be_undone(corpus, lead, annotator, project):
    [record] = run(corpus, lead, "[Foggy]")
    decide(lead, record, "S:3", seen=decide(annotator, record, "S:2").pk)
    with pytest.raises(Conflict, match="changed since"):
        undo(user=annotator, project=project)
    assert current(record.document) == [("Foggy", ("S:3",), "reviewed")]


def test_adding_rejected_words_again_replaces_the_rejection(corpus, lead, project):
    [record] = run(corpus, lead, "[Foggy]")
    decide(lead, record, to=[])
    adding = {"user": lead, "project": project, "subject": Subject(record.document_id)}
    deciding.decide(**adding, mentions=[Annotation(((0, 5),), ("S:2",))])
    assert Decision.objects.live().count() == 1
    with pytest.raises(UserError, match="reviewed already"):
        deciding.decide(**adding, mentions=[Annotation(((0, 5),), ("S:3",))])


@pytest.mark.parametrize(
    ("segments", "code", "message"),
    [
        (((0, 99),), "S:2", "lie in the text"),
        (((3, 3),), "S:2", "lie in the text"),
        (((6, 9), (0, 5)), "S:2", "in order"),
        (((5, 6),), "S:2", "only spaces"),
        ((), "S:2", "no place"),
        (((0, 5),), "S:99", "not a current concept"),
        (((0, 5),), "S:13", "not a current concept"),
        (((0, 5),), "M:1", "branches"),
    ],
)
def test_a_bad_mention_is_refused_with_its_cause(corpus, lead, project, segments, code, message):
    project.branches = ["S:0"]
    project.save()
    [record] = run(corpus, lead, "[Foggy] day")
    with pytest.raises(UserError, match=message):
        decide(lead, record, to=[Annotation(segments, (code,))])
    assert not Decision.objects.exists()


def test_a_data_scientist_cannot_decide(corpus, lead, scientist):
    [record] = run(corpus, lead, "[Foggy]")
    with pytest.raises(PermissionDenied):
        decide(scientist, record, "S:2")


def test_current_mentions_take_three_queries_for_any_number_of_documents(
    project, corpus, lead, django_assert_num_queries
):
    records = run(corpus, lead, *["[Foggy] and [sick]"] * 4)
    for record in records[::2]:
        decide(lead, record, "S:2")
    documents = list(corpus.documents.all())
    with django_assert_num_queries(3):
        assert sum(map(len, current_mentions(project, documents).values())) == 8


def test_a_wording_is_settled_by_two_documents_until_a_decision_conflicts(corpus, lead, project):
    a, a_again, b, c = run(corpus, lead, "[Foggy], [foggy]", "[FOGGY]", "A [foggy] road")

    def settled(up_to=None):
        return settled_wordings(project, up_to)

    decide(lead, a, "S:2")
    decide(lead, a_again, "S:2")
    assert settled() == {}
    agreed = decide(lead, b, "S:2")
    assert settled() == {"foggy": ("S:2",)}
    rejection = decide(lead, c, to=[])
    assert (settled(), settled(agreed.pk)) == ({}, {"foggy": ("S:2",)})
    undo(user=lead, project=project)
    assert (settled(), settled(rejection.pk)) == ({"foggy": ("S:2",)}, {})
