from dataclasses import replace
from datetime import timedelta
from threading import Barrier, Thread

import pytest
from django.db import connection
from django.utils import timezone

from pipeline.records import Answer, AnswerKind, AnswerSource
from pipeline.verdicts import Cause, Judgement, JudgeOutcome, Vote, VoteKind, Voting, VotingOutcome
from pipeline.vocabulary import Concept
from reviewapp.review.models import Decision, Lease
from reviewapp.runs.models import Run
from reviewapp.vocabularies.models import Concept as Row
from reviewapp.vocabularies.search_terms import index_terms
from tests import builders
from tests.review.scene import SHIPS, current, decide, rerun, run, unplaced

pytestmark = pytest.mark.usefixtures("vocabulary")


def test_two_annotators_at_once_get_one_record_each(
    transactional_db, corpus, lead, annotator, teammate, caller
):
    run(corpus, lead, "[Foggy] and [sick]")
    people, together = [caller(annotator), caller(teammate)], Barrier(2)

    def sit_down(person):
        together.wait()
        person.show()
        connection.close()

    for _ in range(5):
        Lease.objects.all().delete()
        threads = [Thread(target=sit_down, args=[person]) for person in people]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert sorted(person.quote for person in people) == ["Foggy", "sick"]


def test_a_stale_submit_is_a_conflict_and_overwrites_nothing(corpus, lead, annotator, teammate, caller):
    [record] = run(corpus, lead, "[Foggy]")
    slow = caller(annotator).show()
    Lease.objects.update(expires_at=timezone.now())
    quick = caller(teammate).show()
    assert "on their screen" in slow.decide("S:3", status=409)["error"]
    quick.decide("S:2")
    assert "teammate has decided" in slow.decide("S:3", status=409)["error"]
    assert current(record.document) == [("Foggy", ("S:2",), "reviewed")]


def test_a_record_in_a_closed_tab_is_with_someone_else_until_its_lease_ends(corpus, lead, annotator, caller):
    run(corpus, lead, "[Foggy]")
    caller(lead).show()
    waiting = caller(annotator).show()
    assert "1 with someone else" in waiting.words
    assert "finished" not in waiting.words
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert waiting.show().quote == "Foggy"


def test_two_tabs_of_one_person_get_different_records_while_there_are_any(corpus, lead, caller):
    run(corpus, lead, "[Foggy] and [sick]")
    one, two = caller(lead).show(), caller(lead).show()
    assert (one.show().quote, two.quote) == ("Foggy", "sick")
    one.decide("S:2")
    assert one.quote == "sick"


def test_a_pulse_renews_the_lease(corpus, lead, caller):
    [record] = run(corpus, lead, "[Foggy]")
    person = caller(lead).show()
    Lease.objects.update(expires_at=timezone.now())
    assert person.post("pulse", record=record.pk) == {"held": 1, "done": 0}
    assert Lease.objects.get().expires_at > timezone.now() + timedelta(minutes=2)


def test_skipped_records_go_to_others_and_can_be_brought_back(corpus, lead, annotator, caller):
    [record] = run(corpus, lead, "[Foggy]")
    person = caller(annotator).show()
    person.post("skip", record=record.pk)
    assert "Bring back 1 skipped" in person.words
    person.post("unskip")
    assert person.quote == "Foggy"
    person.post("skip", record=record.pk)
    assert caller(lead).show().quote == "Foggy"


def test_the_empty_desk_says_that_the_run_is_still_going(corpus, lead, caller):
    assert "No run has records" in caller(lead).show().words
    run(corpus, lead, "{sleepy}")
    assert "This queue is finished" in caller(lead).show().words
    Run.objects.update(state=Run.State.RUNNING)
    assert "still reading" in caller(lead).show().words


def test_the_evidence_is_in_sentences_and_is_kept_with_the_decision(corpus, lead, caller):
    document = builders.document(corpus, text := "A bit out of it")
    votes = (
        Vote(VoteKind.CONCEPT, "S:1", by="model"),
        Vote(VoteKind.CONCEPT, "S:7", by="model"),
        Vote(VoteKind.FAILED, cause=Cause.TIMEOUT, by="model"),
    )
    verdicts = {
        "voting": Voting(VotingOutcome.SPLIT, votes),
        "judgement": Judgement(JudgeOutcome.WRONG, 2, "Muddled."),
    }
    rerun(corpus, lead, {document: [builders.record(text, (2, 15), **verdicts)]})
    person = caller(lead).show()
    for sentence in (
        "These words are not a name of the picked concept.",
        "Split: 1 for Drowsiness; 1 for Pain (not on the menu); 1 failed (the model took too long)",
        "Prefers line 2, Confusion. Muddled.",
        "The reading model",
        "Being ready to sleep.",
        "Sleepy · Drowsy",
    ):
        assert sentence in person.words
    person.decide("S:7", seconds=2.5)
    decision = Decision.objects.get()
    assert decision.shown["menu"][-1] == ["S:7", "Pain"]
    assert (decision.shown["votes"], decision.shown["judge_line"]) == (["S:1", "S:7", "failed"], 2)
    assert decision.seconds == 2.5


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        (
            {"answer": Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL, cause=Cause.TRUNCATED)},
            "reply was cut off",
        ),
        ({"answer": Answer(AnswerKind.NONE_ON_MENU, AnswerSource.MODEL)}, "no fitting concept"),
        ({"answer": Answer(AnswerKind.NONE_ON_MENU, AnswerSource.FIRST_LINE)}, "No concept is near enough"),
        (
            {"answer": Answer(AnswerKind.NONE_ON_MENU, AnswerSource.RANKER)},
            "no concept on the menu is likely",
        ),
        ({"check": replace(SHIPS, unique=False, contested=True)}, "that alone did not decide the pick"),
        ({"check": replace(SHIPS, unique=False)}, "more than one concept"),
        (
            {"judgement": Judgement(JudgeOutcome.COULD_NOT_RUN, cause=Cause.TOO_LONG)},
            "Could not run: the prompt",
        ),
        ({}, "No votes or verdict"),
    ],
)
def test_each_kind_of_record_says_what_happened(corpus, lead, caller, change, sentence):
    document = builders.document(corpus, "Cold")
    rerun(corpus, lead, {document: [replace(builders.record("Cold", (0, 4)), **change)]})
    assert sentence in caller(lead).show().words


def test_the_reason_follows_the_runs_rule(corpus, lead, caller):
    document = builders.document(corpus, "Sleepy")
    rerun(corpus, lead, {document: [builders.record("Sleepy", (0, 6), check=SHIPS, readers=["lexicon"])]})
    assert "Only a match with a name" in caller(lead).show().words
    Run.objects.update(rule="accept_strict+judge")
    assert "needs the judge's verdict" in caller(lead).show().words


def test_an_unplaced_quote_must_be_placed_and_is_not_asked_again(corpus, lead, caller):
    document = builders.document(corpus, "My head hurts")
    rerun(corpus, lead, {document: [unplaced("headache")]})
    person = caller(lead).show()
    assert "no place" in person.decide("S:4", status=422)["error"]
    person.decide(mentions=[{"segments": [[3, 13]], "codes": ["S:4"]}])
    rerun(corpus, lead, {document: [unplaced("Headache")]})
    assert current(document) == [("head hurts", ("S:4",), "reviewed")]


def test_earlier_decisions_on_the_same_words_are_offered(corpus, lead, caller):
    a, b, c, _ = run(corpus, lead, "[Foggy]", "[foggy]", "[foggy] road", "[FOGGY]")
    decide(lead, a, "S:2")
    decide(lead, b, "S:2")
    decide(lead, c, to=[])
    assert "Confusion ×2 hNot a mention ×1" in caller(lead).show().words


def test_repeats_keep_their_own_denial_and_those_taken_meanwhile_stay(corpus, lead, annotator, caller):
    document = builders.document(corpus, text := "foggy, not foggy, foggy")
    plain = [builders.record(text, span) for span in [(0, 5), (11, 16), (18, 23)]]
    plain[1] = replace(plain[1], mention=replace(plain[1].mention, denied=True))
    _, denied, taken = rerun(corpus, lead, {document: plain})
    person = caller(annotator).show()
    decide(lead, taken, "S:3")
    reply = person.decide("S:2", repeats=[denied.pk, taken.pk])
    assert "1 of the repeats" in reply["warning"]
    copy = Decision.objects.get(way=Decision.Way.BULK).mentions.get()
    assert (copy.spans, copy.codes, copy.denied) == ([[11, 16]], ["S:2"], True)
    assert current(document)[2] == ("foggy", ("S:3",), "reviewed")


def test_a_decision_does_not_repeat_to_other_words(corpus, lead, caller):
    _, other = run(corpus, lead, "[Foggy] and [sick]")
    assert "same words" in caller(lead).show().decide("S:2", repeats=[other.pk], status=422)["error"]
    assert not Decision.objects.exists()


def test_a_record_passed_to_the_lead_leaves_the_queue_even_after_a_new_run(corpus, lead, annotator, caller):
    [record] = run(corpus, lead, "[Foggy]")
    person = caller(annotator).show()
    person.post("note", about=person.about, note="Weather?", for_lead=True)
    rerun(corpus, lead, {record.document: [builders.record("Foggy", (0, 5))]})
    assert "1 passed to the lead" in person.show().words
    assert person.show(queue="show=lead").quote is None
    leading = caller(lead).show(queue="show=lead")
    assert "Weather? (annotator)" in leading.words
    leading.decide("S:2", view={"queue": "show=lead"})
    assert "finished" in leading.words


def test_the_page_does_not_grow_with_the_document(corpus, lead, caller):
    sizes = []
    for count in (2000, 20000):
        text = "Bad rash today. " * count
        document = builders.document(corpus, text)
        shipped = [
            builders.record(text, (n * 16 + 4, n * 16 + 8), check=SHIPS) for n in range(count - 60, count - 1)
        ]
        rerun(corpus, lead, {document: [*shipped, builders.record(text, (len(text) - 12, len(text) - 8))]})
        desk, reading = caller(lead).show(), caller(lead).show(document=document.pk)
        sizes.append((len(str(desk.reply)), len(str(reading.reply))))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.03)


def test_a_step_takes_the_same_number_of_queries_however_full_the_document(
    corpus, lead, caller, django_assert_max_num_queries
):
    run(corpus, lead, "[Foggy], [sick], {sleepy}. " * 20)
    person = caller(lead).show()
    for _ in range(10):
        with django_assert_max_num_queries(45):
            person.decide("S:2")


def test_a_change_made_for_one_person_is_not_saved_as_another(corpus, lead, annotator, caller):
    run(corpus, lead, "[Foggy]")
    caller(lead).show().decide("S:2", user=annotator.pk, status=401)
    assert not Decision.objects.exists()


@pytest.mark.parametrize(
    "body", [{"token": "x"}, {"seconds": -1}, {"mentions": [{"segments": [[0, 2**70]]}]}, {"about": None}]
)
def test_a_malformed_request_names_its_fault(corpus, lead, caller, body):
    run(corpus, lead, "[Foggy]")
    assert next(iter(body)) in caller(lead).show().decide("S:2", status=400, **body)["error"]


def test_only_reviewers_of_the_project_reach_its_records(corpus, lead, scientist, outsider, caller):
    [record] = run(corpus, lead, "[Foggy]")
    caller(scientist).post("show", status=403)
    stranger = caller(outsider)
    stranger.post("show", status=404)
    stranger.project = outsider.memberships.get().project
    assert stranger.show(record=record.pk).quote is None
    stranger.post("show", {"document": record.document_id}, status=404)
    stranger.post("decide", about={"document": record.document_id}, mentions=[], status=409)
    stranger.post("preview", record=record.pk, status=404)


def test_the_desk_moves_on_from_a_deleted_document(corpus, lead, caller):
    gone, _ = run(corpus, lead, "[Foggy]", "[sick]")
    person = caller(lead).show()
    gone.document.delete()
    assert "deleted" in person.decide("S:2", status=409)["error"]
    assert person.show(record=gone.pk).quote == "sick"
    assert person.post("skip", record=gone.pk)["state"]["focus"]["quote"] == "sick"


def test_earlier_answers_with_one_name_are_told_apart(vocabulary, corpus, lead, caller):
    twins = [Concept(code, "Paris", definition=f"Town in {code}") for code in ("Texas", "France")]
    Row.objects.bulk_create(Row.of(vocabulary, each) for each in twins)
    vocabulary.terms.all().delete()
    index_terms(vocabulary)
    first, second, _ = run(corpus, lead, "In [Paris].", "To [Paris].", "From [Paris].")
    decide(lead, first, "Texas")
    decide(lead, second, "France")
    words = caller(lead).show().words
    assert all(f"Paris · Town in {code} ×1" in words for code in ("Texas", "France"))
