"""The built-in voters and judge, on whole documents with no language model."""

from dataclasses import replace

import pytest

from pipeline.layers.refusal import DEFAULT_RULE, Condition, conditions_met
from pipeline.learner.learner import Learner
from pipeline.learning.trust import TrustModel
from pipeline.learning.trust_features import from_a_model, trust_features
from pipeline.memory import Memory, MemoryEntry
from pipeline.process import process
from pipeline.verdicts import JudgeOutcome, VoteKind, VotingOutcome
from pipeline.vocabulary import Concept
from tests.fakes import SYMPTOMS
from tests.pipeline.learning.training_data import ScriptedTagger
from tests.pipeline.test_coding_without_labels import PLACES
from tests.scripted import Script, context

INJURIES = (
    Concept("injury", "Injury"),
    Concept("acute", "Acute renal injury"),
    Concept("renal", "Renal failure"),
)


def records(text, concepts=SYMPTOMS, script=None, built_in=True, **changes):
    made = context(text, script, concepts=concepts, similar_phrases=True, built_in_evidence=built_in)
    return process(replace(made, **changes)).records


def votes(record):
    return {vote.by: vote.code or vote.kind for vote in record.votes}


def test_a_plain_name_is_backed_by_every_voter_and_the_judge_and_is_still_held():
    [record] = records("I had nausea.")
    assert votes(record) == {"meaning": "S:5", "spelling": "S:5", "context": "S:5"}
    assert (record.judgement.by, record.judgement.reason) == (
        "built_in",
        "The words name this concept and no other",
    )
    assert record.judgement.probability > 0.5
    assert {Condition.UNANIMOUS, Condition.JUDGE} <= conditions_met(record)
    assert not DEFAULT_RULE.ships(record)


def test_voters_abstain_on_a_shared_name_and_the_context_chooses():
    paris, _ = records("Rain closed roads in Paris, Texas.", PLACES)
    assert (votes(paris)["spelling"], votes(paris)["context"]) == (VoteKind.ABSTAINED, "paris-tx")
    assert paris.voting.outcome is VotingOutcome.SPLIT


def test_the_judge_names_the_longer_phrase_and_the_context_votes_against():
    [alone], [inside] = (records(text, INJURIES) for text in ("It was an injury.", "It was a renal injury."))
    assert inside.judgement.probability < alone.judgement.probability
    assert (inside.judgement.outcome, votes(inside)["context"]) == (
        JudgeOutcome.NOT_A_MENTION,
        VoteKind.NOT_FOUND,
    )
    assert inside.judgement.reason.endswith(": renal injury")


def test_the_judge_doubts_a_name_that_several_concepts_have():
    [paris] = records(
        "Rain closed roads in Paris.", (*PLACES, *(Concept(f"p{n}", "Paris") for n in range(8)))
    )
    assert (paris.judgement.outcome, paris.judgement.reason) == (
        JudgeOutcome.WRONG,
        "11 concepts have this name",
    )


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ({}, {"memory": Memory({"nausea": MemoryEntry("nausea", {("S:5",): 3})})}),
        ({"memory": Memory({"nausea": MemoryEntry("nausea", rejections=1)})}, {}),
        tuple({"learner": Learner(ScriptedTagger({"nausea": [chance]}))} for chance in (0.4, 0.99)),
    ],
)
def test_decisions_move_the_judge(worse, better):
    [low], [high] = (records("I had nausea.", **each) for each in (worse, better))
    assert low.judgement.probability < high.judgement.probability


def test_beside_a_model_the_built_in_evidence_has_fields_and_conditions_of_its_own():
    objects = Script(judge={"verdict": "not a mention", "line": 1, "reason": "No."})
    [record] = records("I had nausea.", script=objects)
    assert (record.judgement.by, record.built_in_judgement.by) == ("model", "built_in")
    assert {vote.by for vote in record.voting.votes} == {"model"}
    assert conditions_met(record) & {Condition.JUDGE, Condition.BUILT_IN_JUDGE} == {Condition.BUILT_IN_JUDGE}


def test_a_stored_trust_model_scores_a_record_as_it_did_without_built_in_evidence():
    [now], [before] = (records("I had nausea.", built_in=each) for each in (True, False))
    stored = TrustModel(dict.fromkeys(["voted", "votes", "judge_right", "with_model", "unique"], 1.0), 0, ())
    assert (stored.score(now), from_a_model(now)) == (stored.score(before), False)
    assert "built_in_judge" in trust_features(now)
