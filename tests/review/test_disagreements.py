"""Blind reviews that differ, or that reach their mentions by different ways."""

import pytest
from django.core.management.sql import emit_post_migrate_signal
from django.db.migrations import Migration

from pipeline.documents import Annotation
from reviewapp.review import assignments, progress, team
from reviewapp.review.models import Decision, Pending
from reviewapp.review.undoing import undo
from tests.review.scene import current, decide, run

TUMMY_PAIN = [Annotation(((0, 10),), ("S:7",))]


@pytest.fixture(autouse=True)
def _everything_twice(project, lead, vocabulary):
    assignments.set_second_share(user=lead, project=project, share=100)


def add(person, document, segments, code):
    mentions = [{"segments": segments, "codes": [code]}]
    return person.post("decide", about={"document": document.pk}, mentions=mentions)


@pytest.mark.parametrize("second", [[], TUMMY_PAIN], ids=["rejects", "moves"])
@pytest.mark.parametrize("side", [0, 1])
def test_the_lead_can_take_either_side(corpus, lead, annotator, teammate, caller, second, side):
    [record] = run(corpus, lead, "tummy [pain]")
    decide(annotator, record, "S:7")
    decide(teammate, record, to=second)
    leading = caller(lead).show(queue="show=adjudication")
    leading.decide(mentions=leading.state["reviews"][side])
    expected = ["tummy pain" for _ in second] if side else ["pain"]
    assert current(record.document) == [(quote, ("S:7",), "reviewed") for quote in expected]
    assert not Pending.objects.exists()


def test_a_lead_who_saw_only_their_own_review_does_not_adjudicate_by_accident(corpus, lead, teammate, caller):
    [record] = run(corpus, lead, "[Foggy]")
    decide(lead, record, "S:2")
    stale = caller(lead).show(document=record.document_id)
    decide(teammate, record, to=[])
    assert "teammate has decided" in stale.decide("S:3", status=409)["error"]


def test_adding_a_mention_on_a_held_records_words_is_its_review(corpus, lead, annotator, teammate, caller):
    [record] = run(corpus, lead, "[Foggy]")
    add(caller(annotator), record.document, [[0, 5]], "S:2")
    second = caller(teammate)
    add(second, record.document, [[0, 5]], "S:3")
    assert second.quote is None
    assert current(record.document) == [("Foggy", ("S:1",), "held")]
    assert team.agreement(corpus.project).pairs == 1


def test_an_addition_that_an_earlier_release_saved_over_a_first_review_is_compared_with_it(
    project, corpus, lead, annotator, teammate, caller, vocabulary
):
    [record] = run(corpus, lead, "[Foggy]")
    decide(annotator, record, "S:2")
    added = record.document.decisions.create(
        project=project, vocabulary=vocabulary, user=teammate, token=caller(teammate).tab
    )
    added.mentions.create(spans=[[0, 5]], quote="Foggy", wording="foggy", codes=["S:3"])
    emit_post_migrate_signal(0, False, "default", plan=[(Migration("upgrade", "review"), False)])
    assert caller(teammate).show().quote is None
    caller(lead).show(queue="show=adjudication").decide("S:3")
    assert current(record.document) == [("Foggy", ("S:3",), "reviewed")]


def test_neither_reviewer_can_undo_a_disagreement(corpus, lead, annotator, teammate, caller):
    [record] = run(corpus, lead, "[Foggy]")
    decide(annotator, record, "S:2")
    decide(teammate, record, "S:3")
    for reviewer in (annotator, teammate):
        assert "disagreement" in caller(reviewer).post("undo", status=409)["error"]


def test_agreement_counts_a_record_as_it_was_first_reviewed(project, corpus, lead, annotator, teammate):
    [record] = run(corpus, lead, "[Foggy]")
    decide(annotator, record, "S:2")
    decide(teammate, record, "S:2")
    before = team.agreement(project)
    undo(user=teammate, project=project)
    decide(teammate, record, "S:3")
    assert team.agreement(project) == before == team.ReviewerAgreement(1, 1, 1.0, 1, None)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 1, 3, 2), (1, 2, 0, 3), (0, 3, 1, 2)])
def test_one_mention_made_from_different_records_is_an_agreement(
    project, corpus, lead, annotator, teammate, caller, order
):
    tummy, pain = run(corpus, lead, "[tummy] [pain]")
    steps = [
        (annotator, tummy, TUMMY_PAIN),
        (annotator, pain, []),
        (teammate, tummy, []),
        (teammate, pain, TUMMY_PAIN),
    ]
    for reviewer, record, mentions in (steps[each] for each in order):
        decide(reviewer, record, to=mentions)
    assert current(tummy.document) == [("tummy pain", ("S:7",), "reviewed")]
    assert (progress.held(project), team.agreement(project)) == (
        0,
        team.ReviewerAgreement(2, 2, 1.0, 1, None),
    )
    caller(lead).show(document=tummy.document_id, place=[[0, 10]]).decide("S:8")
    assert (current(tummy.document), progress.held(project)) == ([("tummy pain", ("S:8",), "reviewed")], 0)


def test_adding_a_mention_and_rejecting_the_record_agrees_with_moving_it(
    corpus, lead, annotator, teammate, caller
):
    [pain] = run(corpus, lead, "tummy [pain]")
    decide(annotator, pain, to=TUMMY_PAIN)
    add(caller(teammate), pain.document, [[0, 10]], "S:7")
    decide(teammate, pain, to=[])
    assert current(pain.document) == [("tummy pain", ("S:7",), "reviewed")]
    assert team.agreement(corpus.project) == team.ReviewerAgreement(1, 1, 1.0, 1, None)


@pytest.mark.parametrize("text", ["[tummy] [pain]", "[tummy] {pain}"])
def test_a_neighbour_does_not_hint_at_a_hidden_review(corpus, lead, annotator, teammate, caller, text):
    tummy, pain = run(corpus, lead, text)
    second = caller(teammate)

    def neighbour():
        listed = [
            second.client.get(second.url("records"), query).context["page"]
            for query in ({}, {"reason": "conflict"})
        ]
        return second.show(record=pain.pk).words, [pain.pk in page for page in listed]

    before = neighbour()
    decide(annotator, tummy, to=TUMMY_PAIN)
    assert neighbour() == before
    assert "It overlaps “tummy pain”" in caller(annotator).show(record=pain.pk).words


@pytest.mark.parametrize("first", ["annotator", "lead"])
def test_a_second_review_can_be_passed_to_the_lead(request, corpus, lead, teammate, caller, first):
    [record] = run(corpus, lead, "[Foggy]")
    decide(request.getfixturevalue(first), record, "S:10")
    second = caller(teammate).show()
    second.post("note", about=second.about, note="Weather?", for_lead=True)
    assert second.quote is None
    leading = caller(lead).show(queue="show=lead")
    assert "Weather? (teammate)" in leading.words
    assert ("Chest pain" in leading.words) == leading.state["referred"] == (first == "lead")
    leading.decide("S:10")
    assert not Pending.objects.exists()
    assert Decision.objects.latest("pk").stage == ("only" if first == "lead" else "second")


def test_a_disagreement_counts_as_held_in_the_list_of_documents(corpus, lead, annotator, teammate, caller):
    [record] = run(corpus, lead, "[Foggy]")
    decide(annotator, record, "S:2")
    decide(teammate, record, "S:3")
    leading = caller(lead)
    assert [row["held"] for row in leading.client.get(leading.url("documents")).context["rows"]] == [1]


def test_the_lead_is_asked_once_when_the_first_review_of_a_referral_was_undone(
    project, corpus, lead, annotator, teammate, caller
):
    [record] = run(corpus, lead, "[Foggy]")
    decide(annotator, record, "S:2")
    second = caller(teammate).show()
    second.post("note", about=second.about, note="", for_lead=True)
    undo(user=annotator, project=project)
    leading = caller(lead).show(queue="show=lead")
    leading.decide("S:2", view={"queue": "show=lead"})
    assert leading.quote is None
