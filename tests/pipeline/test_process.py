import pytest

from pipeline.config import Mode
from pipeline.layers.refusal import DEFAULT_RULE, Condition, Rule, conditions_met
from pipeline.process import process
from pipeline.records import AnswerKind, AnswerSource
from pipeline.verdicts import (
    Cause,
    CheckOutcome,
    CorrectionOutcome,
    JudgeOutcome,
    Rejection,
    VoteKind,
    VotingOutcome,
)
from pipeline.vocabulary import Concept
from tests.scripted import Script, context, picks, quotes


def only(*arguments, **options):
    [record] = process(context(*arguments, **options)).records
    return record


def test_a_unique_name_that_the_model_found_ships_with_no_further_call():
    script = Script(read=quotes("nausea"))
    record = only("Some nausea.", script)
    assert (record.answer.code, record.answer.source) == ("S:5", AnswerSource.EXACT_NAME)
    assert DEFAULT_RULE.ships(record)
    assert [call.kind for call in script.calls] == ["read"]


def test_a_lexicon_match_alone_is_held_and_gets_three_votes_and_a_verdict():
    record = only("Some nausea.", Script())
    assert record.check.outcome is CheckOutcome.ACCEPT
    assert not DEFAULT_RULE.ships(record)
    assert (len(record.voting.votes), record.judgement.outcome) == (3, JudgeOutcome.RIGHT)


@pytest.mark.parametrize(
    ("text", "denied", "ships"),
    [("No nausea.", True, True), ("No nausea.", False, False), ("Some nausea.", True, False)],
)
def test_a_denial_is_corroborated_only_when_the_model_and_the_cues_agree(text, denied, ships):
    record = only(text, Script(read=quotes(("nausea", "", denied))))
    assert (record.mention.denied, DEFAULT_RULE.ships(record)) == (True, ships)


def test_a_quote_that_cuts_a_name_short_does_not_ship_the_broader_concept():
    record = only("Some chest pain.", Script(read=quotes("pain")))
    assert (record.mention.quote, record.answer.code) == ("chest pain", "S:10")
    assert record.mention.alternatives == (((11, 15),),)


def test_that_no_concept_existed_is_forgotten_once_the_words_are_a_name():
    assert only("Some nausea.", settled={"nausea": ()}).answer.code == "S:5"


def test_a_name_of_two_concepts_goes_to_the_model_and_is_held():
    record = only("So cold.", Script(read=quotes("cold"), pick=picks("Chills")))
    assert (record.answer.code, record.answer.source) == ("S:12", AnswerSource.MODEL)
    assert (record.check.outcome, record.check.unique) == (CheckOutcome.ACCEPT, False)
    assert not DEFAULT_RULE.ships(record)


def test_with_no_model_the_first_line_is_the_answer_and_says_so():
    record = only("Headaches again.")
    assert (record.answer.code, record.answer.source, record.line) == ("S:4", AnswerSource.FIRST_LINE, 1)
    assert conditions_met(record) == {Condition.EVERYTHING, Condition.ACCEPT_LENIENT}
    assert (record.voting.outcome, record.judgement.outcome) == (VotingOutcome.NOT_RUN, JudgeOutcome.NOT_RUN)


def test_the_picker_and_the_judge_see_the_sentence_and_the_denial_but_no_code():
    script = Script(read=quotes("queasy"))
    only("All well. Not queasy today. The end.", script)
    for call in script.calls[1:]:
        assert "Sentence: Not queasy today.\n" in call.prompt
        assert "denied" in call.prompt
        assert "S:" not in call.prompt


def test_a_failed_pick_is_no_answer_with_its_cause_and_never_line_one():
    record = only("So woozy.", Script(read=quotes("woozy"), pick='{"line": "?"}', judge=""))
    assert (record.answer.kind, record.answer.code, record.answer.cause) == (
        AnswerKind.NO_ANSWER,
        "",
        Cause.BAD_JSON,
    )
    assert record.voting.outcome is VotingOutcome.COULD_NOT_RUN
    assert (record.judgement.outcome, record.judgement.cause) == (JudgeOutcome.COULD_NOT_RUN, Cause.REFUSED)
    assert conditions_met(record) == set()


def test_the_model_may_find_nothing_on_the_menu():
    record = only("So woozy.", Script(read=quotes("woozy"), pick=picks("None")))
    assert (record.answer.kind, record.voting.outcome) == (AnswerKind.NONE_ON_MENU, VotingOutcome.UNANIMOUS)
    assert not Rule.parse("everything").ships(record)


def test_the_menu_keeps_to_the_branches_and_to_current_concepts():
    record = only("Severe vapours.", Script(read=quotes("Severe vapours")), branches=("S:0",))
    assert {line.code for line in record.menu} == {f"S:{n}" for n in range(13)}


@pytest.mark.parametrize(("codes", "kind"), [(("S:2",), AnswerKind.CONCEPT), ((), AnswerKind.NO_CONCEPT)])
def test_a_settled_wording_needs_no_model_and_ships(codes, kind):
    script = Script(read=quotes("woozy"))
    record = only("So Woozy.", script, settled={"woozy": codes})
    assert (record.answer.kind, record.answer.source, script.count("pick")) == (kind, AnswerSource.MEMORY, 0)
    assert DEFAULT_RULE.ships(record)


def test_self_correction_quotes_again_and_keeps_the_rejected_answer_with_its_verdicts():
    script = Script(read=quotes("hair loss"), requote={"quote": "hair is falling out"})
    record = only("My hair is falling out.", script)
    assert (record.mention.segments, record.check.outcome) == (((3, 22),), CheckOutcome.BAND)
    assert record.earlier.check.rejection is Rejection.NOT_IN_TEXT
    assert record.earlier.correction.outcome is CorrectionOutcome.REPLACED
    assert any('"hair loss" are not in the text' in call.prompt for call in script.calls)


@pytest.mark.parametrize("again", ["still wrong", "", "rash", "A rash"])
def test_self_correction_tries_once_and_never_doubles_another_record(again):
    script = Script(read=quotes("hives"), requote={"quote": again})
    placed, unplaced = process(context("A rash.", script)).records
    assert (placed.mention.quote, unplaced.mention.segments) == ("rash", ())
    assert (unplaced.correction.outcome, script.count("requote")) == (CorrectionOutcome.UNCHANGED, 1)
    assert conditions_met(unplaced) == set()


@pytest.mark.parametrize(
    ("code", "why"), [("GONE", Rejection.UNKNOWN_CODE), ("M:1", Rejection.OUTSIDE_BRANCHES)]
)
def test_self_correction_picks_again_for_a_code_that_is_not_allowed(code, why):
    script = Script(read=quotes("woozy"), pick=picks("Confusion"))
    record = only("So woozy.", script, settled={"woozy": (code,)}, branches=("S:0",))
    assert (record.earlier.check.rejection, record.answer.code, record.check.settled) == (why, "S:2", False)


def test_a_retired_code_is_a_flag_and_not_a_rejection():
    record = only("So woozy.", Script(read=quotes("woozy")), settled={"woozy": ("S:13",)})
    assert (record.check.outcome, record.check.retired) == (CheckOutcome.BAND, True)


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        (["Confusion"] * 3, VotingOutcome.UNANIMOUS),
        (["Confusion", "Lethargy", "Confusion"], VotingOutcome.MAJORITY),
        (["Lethargy", "Lethargy", "Confusion"], VotingOutcome.OUTVOTED),
        (["Lethargy", "None", "Confusion"], VotingOutcome.SPLIT),
    ],
)
def test_votes_are_samples_and_change_no_answer(votes, outcome):
    script = Script(read=quotes("woozy"), pick=picks("Confusion", *votes))
    record = only("So woozy.", script)
    assert (record.answer.code, record.voting.outcome) == ("S:2", outcome)
    assert [call.temperature > 0 for call in script.calls if call.kind == "pick"] == [False, True, True, True]


def test_a_majority_that_replaces_the_answer_has_it_checked_again():
    record = only("Some nausea.", Script(pick=picks("Lethargy")), majority_replaces=True)
    assert (record.answer.code, record.answer.source) == ("S:3", AnswerSource.MAJORITY)
    assert (record.earlier.check.outcome, record.check.outcome) == (CheckOutcome.ACCEPT, CheckOutcome.BAND)
    assert (record.earlier.judgement.outcome, record.judgement.outcome) == (
        JudgeOutcome.NOT_RUN,
        JudgeOutcome.RIGHT,
    )


def test_a_tie_replaces_nothing():
    record = only("Some nausea.", Script(pick=picks("Lethargy", "Confusion", "Pain")), majority_replaces=True)
    assert (record.answer.code, record.earlier) == ("S:5", None)


def test_the_judge_names_another_line_and_changes_no_answer():
    record = only("Some nausea.", Script(judge={"verdict": "wrong", "line": 2, "reason": "Too\nnarrow."}))
    assert (record.judgement.outcome, record.judgement.line) == (JudgeOutcome.WRONG, 2)
    assert (record.answer.code, record.judgement.reason) == ("S:5", "Too narrow.")
    assert Rule.parse("unanimous").ships(record)
    assert not Rule.parse("unanimous+judge").ships(record)


def test_a_study_resamples_the_reading_and_holds_what_only_samples_found():
    readings = iter([quotes("nausea"), quotes("Some nausea", "woozy"), quotes("woozy"), quotes("nausea")])
    script = Script(read=lambda call: next(readings))
    nausea, proposal = process(context("Some nausea, woozy.", script, mode=Mode.STUDY)).records
    assert [vote.kind for vote in nausea.voting.votes] == [
        VoteKind.CONCEPT,
        VoteKind.NOT_FOUND,
        VoteKind.CONCEPT,
    ]
    assert nausea.judgement.outcome is JudgeOutcome.RIGHT
    assert (proposal.mention.readers, proposal.voting.outcome) == ({"sample"}, VotingOutcome.MAJORITY)
    assert conditions_met(proposal) == set()


def test_a_sample_that_failed_is_not_a_vote_against():
    script = Script(read=lambda call: "{" if call.temperature else quotes("nausea"))
    record = only("Some nausea.", script, mode=Mode.STUDY)
    assert record.voting.outcome is VotingOutcome.COULD_NOT_RUN
    assert {vote.cause for vote in record.voting.votes} == {Cause.BAD_JSON}


def test_nothing_in_the_pipeline_is_medical():
    places = [
        Concept("P1", "Paris"),
        Concept("P2", "Paris, Texas", ("Paris",)),
        Concept("P3", "New York City"),
    ]
    result = process(context("From Paris to New York City (NYC), and NYC again.", concepts=places))
    assert [(each.mention.quote, each.answer.code, each.check.unique) for each in result.records] == [
        ("Paris", "P1", False),
        ("New York City", "P3", True),
        ("NYC", "P3", True),
        ("NYC", "P3", True),
    ]
