from dataclasses import replace

import pytest

from pipeline.documents import Annotation, Status
from pipeline.layers.refusal import DEFAULT_RULE, Condition, Rule
from pipeline.measure.dial import dial, nesting, outcome
from pipeline.measure.funnel import funnel
from pipeline.measure.ledger import entry, ledger, replay
from pipeline.measure.row_tags import prediction
from pipeline.measure.scoring import score_document
from pipeline.measure.tags import Layer
from pipeline.records import Answer, AnswerKind, AnswerSource
from pipeline.verdicts import Cause, Check, Correction, CorrectionOutcome
from tests.pipeline.measure.worked import GOLD, RECORDS, VOCABULARY, case, census, place, record, values

EVERYTHING = Rule.parse("everything")
COUNTS = "offered judged failed could_not_run right_to_wrong wrong_to_right"


@pytest.mark.parametrize(
    ("rule", "kinds", "held", "errors", "right_held", "accuracy", "yield_", "f1"),
    [
        ("everything", [2, 2, 1, 1], 0, 4, 0, 2 / 6, 2 / 6, 4 / 12),
        ("corroborated", [1, 0, 1, 0], 4, 1, 1, 1 / 2, 1 / 6, 2 / 8),
        ("majority", [2, 1, 1, 1], 1, 3, 0, 2 / 5, 2 / 6, 4 / 11),
        ("judge", [2, 0, 1, 0], 3, 1, 0, 2 / 3, 2 / 6, 4 / 9),
        ("unanimous+judge", [1, 0, 1, 0], 4, 1, 1, 1 / 2, 1 / 6, 2 / 8),
    ],
)
def test_the_dial_agrees_with_a_worked_table(rule, kinds, held, errors, right_held, accuracy, yield_, f1):
    got = outcome(census(), Rule.parse(rule), pace=10)
    assert [count.value for count in got.kinds.values()] == kinds
    assert values(got, "held errors_shipped right_held") == [held, errors, right_held]
    assert [*values(got, "accuracy yield_"), got.f1, got.review_seconds] == [accuracy, yield_, f1, 10 * held]


def test_every_rule_gets_the_figures_that_the_scorer_gives_it():
    for setting in dial(census(), DEFAULT_RULE, {}, None):
        ships = Rule.parse(setting.rule).ships
        answers = [replace(prediction(r), status=None if ships(r) else Status.HELD) for r in RECORDS]
        exact = score_document(answers, GOLD, VOCABULARY).counts.exact
        expected = [exact.accuracy, exact.coverage, exact.yield_, exact.shipped.recall, exact.shipped.f1]
        assert [*values(setting.outcome, "accuracy coverage yield_ recall"), setting.outcome.f1] == expected


def test_without_gold_only_coverage_is_known():
    unscored = census(gold=None)
    got = outcome(unscored, DEFAULT_RULE)
    assert values(got, "shipped held coverage") == [2, 4, 2 / 6]
    assert {got.accuracy, got.yield_, got.f1, got.errors_shipped, got.right_held, got.review_seconds} == {
        None
    }
    assert funnel(unscored) is None
    assert entry(unscored, Layer.VOTING, DEFAULT_RULE).right_to_wrong is None


def test_a_rule_whose_verdicts_were_not_run_has_no_figures():
    settings = {
        each.rule: each for each in dial(census(), DEFAULT_RULE, {Condition.JUDGE: "No judge."}, None)
    }
    assert (settings["judge"].outcome, settings["judge"].unavailable) == (None, "No judge.")
    assert "majority+judge" not in settings


def test_the_verdicts_nest():
    got = nesting(census(), {})
    cells = {tuple(cell.met.values()): cell.records.value for cell in got.cells if cell.records.value}
    assert cells == {(1, 1, 1): 2, (0, 1, 1): 1, (0, 1, 0): 2, (0, 0, 0): 1}
    assert got.within[Condition.ACCEPT_STRICT][Condition.JUDGE].value == 1
    assert got.within[Condition.JUDGE][Condition.ACCEPT_STRICT].value == 2 / 3


def test_the_funnel_loses_one_mention_of_each_kind():
    got = funnel(census())
    assert values(got, "gold found on_menu picked ceiling") == [6, 4, 3, 2, 4 / 6]
    assert [count.value for count in got.lost.values()] == [1, 1, 1, 1]
    assert {each.reader: values(each, "found alone picked") for each in got.readers} == {
        "model": [3, 2, 1],
        "lexicon": [1, 0, 1],
        "second": [1, 1, 1],
    }


def test_no_answer_is_not_right_where_gold_has_no_concept():
    silent = replace(RECORDS[1], answer=Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL, cause=Cause.TIMEOUT))
    got = funnel(census([silent], (Annotation(place("woozy")),)))
    assert values(got, "found picked") == [1, 0]


def test_the_ledger_agrees_with_a_worked_table():
    got = ledger(census(), DEFAULT_RULE, {})
    assert {each.layer: values(each, COUNTS) for each in got.entries} == {
        "check": [6, 6, 0, 0, 0, 0],
        "correction": [0, 0, 0, 0, None, None],
        "voting": [6, 6, 1, 0, 0, 0],
        "judge": [6, 6, 3, 0, 0, 0],
        "refusal": [6, 6, 4, 0, 0, 0],
        "person": [4, 0, 0, 0, None, None],
    }
    check, judge = got.entries[0].separation, got.entries[3].separation
    assert (*values(check, "passed others"), check.ratio) == (1 / 2, 1 / 4, 2)
    assert (*values(judge, "passed others"), judge.ratio) == (2 / 3, 0, None)
    assert values(got, "majority_would_mend majority_would_break") == [1, 0]
    positions = {each.line: values(each, "picks picks_on_gold gold") for each in got.positions}
    assert {line: counts for line, counts in positions.items() if any(counts)} == {
        1: [0, 0, 1],
        2: [1, 1, 0],
        3: [2, 1, 1],
        4: [1, 1, 0],
        0: [0, 0, 1],
    }


def test_a_majority_that_spoils_an_answer_is_charged_for_it():
    spoilt = record(
        "sluggish", "S:1", "113", source=AnswerSource.MAJORITY, earlier=record("sluggish", "S:3", "113")
    )
    proposal = record("itchy", "S:6", "666", readers=("sample",))
    counted = census([spoilt, proposal])
    assert values(entry(counted, Layer.VOTING, EVERYTHING), COUNTS) == [2, 2, 1, 0, 1, 0]
    assert values(replay(counted, EVERYTHING, None), "shipped accuracy") == [1, 0]
    assert values(replay(counted, EVERYTHING, Layer.VOTING), "shipped accuracy") == [1, 1]


def test_a_correction_that_places_a_quote_is_credited_and_can_be_replayed_away():
    lost = record("queasy", "S:5", correction=Correction(CorrectionOutcome.REPLACED))
    counted = census([record("Nausea", "S:5", earlier=lost)])
    assert values(entry(counted, Layer.CORRECTION, EVERYTHING), COUNTS) == [1, 1, 0, 0, 0, 1]
    assert values(replay(counted, EVERYTHING, Layer.CORRECTION), "shipped newly_held") == [0, 1]
    assert values(replay(counted, EVERYTHING, Layer.CHECK), "shipped errors_shipped") == [1, 1]


def test_removing_a_layer_drops_the_conditions_that_read_it():
    rule = Rule.parse("majority+judge")
    newly = {layer: replay(census(), rule, layer).newly_shipped.value for layer in Layer}
    assert newly == {
        "check": 0,
        "correction": 0,
        "voting": 0,
        "judge": 2,
        "refusal": 3,
        "person": 0,
        "paid": 3,
    }


def test_a_person_is_scored_only_against_gold_that_is_not_their_own():
    cases = [
        case(RECORDS[0], decided=(Annotation(place("Nausea"), ("S:1",)),)),
        case(RECORDS[1], decided=(GOLD[1],)),
        case(RECORDS[3], disputed=True),
        case(RECORDS[4], decided=()),
        case(RECORDS[5], decided=(GOLD[5],)),
    ]
    assert values(entry(census(cases), Layer.PERSON, DEFAULT_RULE), COUNTS) == [4, 4, 3, 1, 1, 2]
    assert entry(census(cases, independent=False), Layer.PERSON, DEFAULT_RULE).wrong_to_right is None


def test_a_failed_pick_is_on_no_line():
    failed = replace(RECORDS[1], answer=Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL), check=Check())
    assert ledger(census([failed]), DEFAULT_RULE, {}).positions == []
