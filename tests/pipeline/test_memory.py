from dataclasses import replace

import pytest

from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.memory import Memory, Observation, remember, ruled
from pipeline.process import process
from pipeline.records import AnswerSource
from tests.pipeline.learning.training_data import example, training_context
from tests.scripted import Script, context, quotes


def said(words, *answers, **more):
    """One document an answer."""
    return [Observation(words.lower(), words, str(n), codes, **more) for n, codes in enumerate(answers)]


def records(text, observations, script=None):
    return process(replace(context(text, script), memory=Memory(remember(observations)))).records


def test_one_decision_answers_the_next_run_and_a_second_document_ships_it():
    [once] = records("So woozy.", said("woozy", ("S:2",)))
    [twice] = records("So woozy.", said("woozy", ("S:2",), ("S:2",)))
    assert (once.answer.code, once.answer.source, DEFAULT_RULE.ships(once)) == (
        "S:2",
        AnswerSource.PRECEDENT,
        False,
    )
    assert (twice.answer.code, twice.answer.source, DEFAULT_RULE.ships(twice)) == (
        "S:2",
        AnswerSource.MEMORY,
        True,
    )


def test_repeats_in_one_document_settle_nothing():
    assert remember(said("woozy", ("S:2",)) * 3)["woozy"].settled is None


def test_a_wording_with_two_codes_is_never_settled_since_a_record_has_only_one():
    observations = said("nausea", ("S:5", "S:6"), ("S:5", "S:6"))
    [record] = records("Some nausea.", observations, Script(read=quotes("nausea")))
    assert remember(observations)["nausea"].settled is None
    assert [line.code for line in record.menu[:2]] == ["S:5", "S:6"]
    assert not DEFAULT_RULE.ships(record)


def test_conflicting_decisions_lead_the_menu_and_stay_a_question():
    [record] = records("So woozy.", said("woozy", ("S:3",), ("S:2",), ("S:3",)))
    assert [line.code for line in record.menu[:2]] == ["S:3", "S:2"]
    assert (record.check.contested, record.check.confirmed, record.check.contradicted) == (True, 2, 1)
    assert not DEFAULT_RULE.ships(record)


def test_a_unique_name_that_people_disagree_on_is_held():
    script = Script(read=quotes("nausea"))
    [record] = records("Some nausea.", said("nausea", ("S:5",), None), script)
    assert record.check.unique
    assert not DEFAULT_RULE.ships(record)


@pytest.mark.parametrize(
    ("observations", "proposed"),
    [
        (said("cold", None), True),
        (said("cold", None, None), False),
        (said("cold", None, None, ("S:11",)), True),
        (said("cold", None, None, redrawn=True), True),
        (said("cold", None, None, firm=False), True),
    ],
)
def test_words_stop_being_proposed_only_when_people_keep_rejecting_them(observations, proposed):
    assert bool(records("A cold day.", observations)) is proposed


def test_a_review_that_waits_for_its_second_gives_nothing_away():
    assert records("So woozy.", said("woozy", ("S:2",), ("S:2",), firm=False)) == ()


def test_a_remembered_acronym_does_not_match_a_plain_word():
    assert [each.mention.quote for each in records("It was WAS.", said("WAS", ("S:2",)))] == ["WAS"]


def test_a_ruling_needs_no_second_document():
    assert ruled("woozy", ("S:2",)).settled == ("S:2",)
    assert ruled("cold", None).suppressed


def test_a_remembered_wording_brings_its_concept_up_the_menu_of_like_words():
    memory = training_context().memory([example("Felt [out of it|S:2] today.")])
    asking = context("A bit out of it all.", Script(read=quotes("bit out of it all")))
    [record] = process(replace(asking, memory=memory)).records
    assert (record.menu[0].code, record.menu[0].matched) == ("S:2", "out of it")
