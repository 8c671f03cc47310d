from itertools import combinations

import numpy as np
import pytest

from benchmarks.certificate.trials import NEAR_TARGET, PRECISE, trials, well_scored
from pipeline.documents import Annotation
from pipeline.measure import audit_plan
from pipeline.measure.audit_plan import plan_audit
from pipeline.measure.certificate import AuditPlan, Certificate, certify, is_right, risk_of_attempt
from pipeline.measure.counts import MatchCounts
from pipeline.measure.error_bounds import ErrorBound, error_bounds, failure_probability
from pipeline.measure.recall import recall


@pytest.mark.parametrize("name", NEAR_TARGET)
def test_false_certificates_are_no_more_frequent_than_the_confidence_allows(name):
    assert trials(NEAR_TARGET[name], 2000).false <= 0.05


def test_the_simulation_catches_bounds_that_ignore_the_choice_among_thresholds(monkeypatch):
    def each_alone(candidates, audits, found, risk):
        return tuple(error_bounds(candidates, audits, [each], risk)[0] for each in found)

    monkeypatch.setattr(audit_plan, "error_bounds", each_alone)
    assert trials(NEAR_TARGET["0.908 throughout"], 2000).false > 0.05


@pytest.mark.parametrize("name", PRECISE)
def test_a_precise_population_is_certified(name):
    assert trials(PRECISE[name], 2000).certified >= 0.8


def test_with_honest_scores_the_forecast_is_about_what_ships():
    results = [trials(well_scored(0.82, 0.9, seed), 100) for seed in range(5)]
    ships, forecast = np.mean([(each.records / each.certified, each.forecast.ships) for each in results], 0)
    assert forecast == pytest.approx(ships, rel=0.1)
    assert np.mean([each.forecast.chance - each.certified for each in results]) == pytest.approx(0, abs=0.05)
    assert np.mean([each.share_of_unread(950) for each in results]) > 0.65


@pytest.mark.parametrize("limits", [[(0, 4)], [(0, 3), (1, 5), (3, 7)], [(1, 2), (2, 2)], [(0, 6), (2, 9)]])
def test_the_chance_of_a_breach_is_that_of_counting_every_sample(limits):
    samples = list(combinations(range(14), 5))
    breached = [any(sample[found] - found > missed for found, missed in limits) for sample in samples]
    assert failure_probability(14, 5, [ErrorBound(*each) for each in limits]) == pytest.approx(
        np.mean(breached)
    )


@pytest.mark.parametrize("candidates", [600, 1_000_000])
def test_error_bounds_spend_nearly_all_of_their_risk_and_no_more(candidates):
    assert (
        0.035
        < failure_probability(candidates, 250, error_bounds(candidates, 250, range(4, 12), 0.045))
        <= 0.045
    )


def test_the_threshold_stops_short_of_the_error_that_is_one_too_many():
    plan = AuditPlan(0.9, 0.05, 0, 130, 30, (ErrorBound(0, 5), ErrorBound(1, 8)))
    unread = np.arange(1, 101)
    assert certify(plan, unread, []) == Certificate(1, 100, 5)
    assert certify(plan, unread, [90]) == Certificate(1, 100, 8)
    assert certify(plan, unread, [90, 20]) == Certificate(21, 80, 8)
    assert certify(plan, unread, [90, 21]) is None
    assert certify(plan, unread, [50, 21]) == Certificate(51, 50, 5)


def test_a_part_of_the_certified_records_may_hold_all_the_errors():
    assert [Certificate(0, 100, 10).precision_of(part) for part in (100, 50, 5, 0)] == [0.9, 0.8, 0, 0]


def test_any_number_of_attempts_stays_within_the_confidence():
    risks = []
    for _ in range(30):
        risks.append(risk_of_attempt(0.95, sum(risks)))
    assert risks[:2] == pytest.approx([0.045, 0.0025])
    assert sum(risks) <= 0.05


@pytest.mark.parametrize(("records", "most_audits"), [(0, 250), (2, 250), (20, 250), (5000, 20)])
def test_there_is_no_plan_where_even_a_clean_sample_would_prove_nothing(records, most_audits):
    terms = {"precision": 0.9, "risk": 0.045, "most_audits": most_audits, "calibrated": True}
    assert plan_audit(np.linspace(0.9, 1, records), **terms) is None


def test_a_nearly_faultless_run_takes_fewer_audits_than_allowed():
    terms = {"precision": 0.9, "risk": 0.045, "most_audits": 250, "calibrated": True}
    plan, _ = plan_audit(np.linspace(0.99, 1, 5000), **terms)
    assert plan.audits < 150


def test_right_means_the_same_segments_and_denial_codes_and_claimed_attributes():
    here, record = ((0, 4),), Annotation(((0, 4),), ("A",))
    assert is_right(Annotation(here, ("A", "B")), Annotation(here, ("B", "A")))
    assert not is_right(record, Annotation(here, ("B", "A")))
    past, present = (Annotation(here, ("A",), attributes=(("time", each),)) for each in ("past", "present"))
    assert [is_right(each, past) for each in (record, past, present)] == [True, True, False]
    assert not is_right(past, record)
    assert is_right(Annotation(here), Annotation(here))
    others = [None, Annotation(here), Annotation(here, ("B",)), Annotation(here, ("A",), denied=True)]
    assert not any(is_right(record, each) for each in (*others, Annotation(((0, 5),), ("A",))))
    assert not is_right(Annotation(here), record)


def test_the_interval_of_recall_covers_the_truth_when_misses_cluster():
    random = np.random.default_rng(0)
    mentions = random.poisson(8, 5000)
    matched = random.binomial(mentions, random.beta(1.6, 0.4, 5000))
    samples = (random.choice(5000, 30, replace=False) for _ in range(500))
    found = [recall([MatchCounts(matched[at], 0, mentions[at]) for at in sample]) for sample in samples]
    assert np.mean([each.low <= matched.sum() / mentions.sum() <= each.high for each in found]) > 0.92


def test_a_sample_with_no_miss_does_not_prove_perfect_recall():
    assert recall([MatchCounts(5, 5, 5)] * 10).low < 0.7
    assert recall([MatchCounts(5, 5, 5)]) is None
    assert recall([MatchCounts(0, 2, 0)] * 3) is None
