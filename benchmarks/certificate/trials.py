"""Audits of populations whose truth is known, through the functions that the app calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit, ndtri
from sklearn.metrics import roc_auc_score

from benchmarks.figures import Figure
from pipeline.measure.audit_plan import Forecast, plan_audit
from pipeline.measure.certificate import AuditPlan, certify, draw, risk_of_attempt

PRECISION, CONFIDENCE, MOST_AUDITS = 0.9, 0.95, 250
MOST_FALSE = round(1 - CONFIDENCE, 6)
"""The share of audits that may give a false certificate, as the confidence promises."""


@dataclass(frozen=True)
class Population:
    trust: NDArray[np.float64]
    wrong: NDArray[np.bool_]
    calibrated: bool = True


@dataclass(frozen=True)
class Trials:
    plan: AuditPlan
    forecast: Forecast
    certified: float
    """The share of audits that gave a certificate."""
    false: float
    """The share of audits whose certified remainder was under the precision."""
    records: float
    """The mean of the unread records certified, an audit without a certificate counting as none."""

    def share_of_unread(self, records: int) -> float:
        return self.records / (records - self.plan.audits)


def trials(population: Population, audits: int) -> Trials:
    """First attempts, with the seeds from 0."""
    trust, wrong = population.trust, population.wrong
    planned = plan_audit(
        trust,
        precision=PRECISION,
        risk=risk_of_attempt(CONFIDENCE, spent=0),
        most_audits=MOST_AUDITS,
        calibrated=population.calibrated,
    )
    assert planned, "The population is too small to audit."
    plan, certified, false, records = planned[0], 0, 0, 0
    for seed in range(audits):
        drawn = np.zeros(len(trust), dtype=bool)
        drawn[draw(plan, trust, np.random.default_rng(seed))] = True
        if certificate := certify(plan, trust[~drawn], trust[drawn & wrong]):
            shipped = ~drawn & (trust >= certificate.threshold)
            certified, records = certified + 1, records + int(shipped.sum())
            false += int(np.mean(~wrong[shipped]) < PRECISION)
    return Trials(*planned, certified / audits, false / audits, records / audits)


def audited_by_gold(
    shippable: Sequence[tuple[float, bool]], records: int, *, target: float, seeds: int = 200
) -> Iterator[Figure | str]:
    """Each has its trust, and whether it is right. The other `records` are no candidates, and stay unread."""
    trust, right = np.array(shippable).T
    result = trials(Population(trust, right == 0), seeds)
    yield f"Precision {PRECISION} at {CONFIDENCE:.0%} confidence. Gold is the auditor, {seeds} times."
    yield Figure("Records", records)
    yield Figure("AUC of trust, among those that a rule could ship", float(roc_auc_score(right, trust)))
    yield Figure("Audits", result.plan.audits, at_most=MOST_AUDITS)
    yield Figure("Audits that gave a certificate", result.certified)
    yield Figure(
        "Mean share of the unread records certified", result.share_of_unread(records), at_least=target
    )
    yield Figure(
        "False certificates: the certified remainder is under 0.90", result.false, at_most=MOST_FALSE
    )


def _population(size: int, trust: ArrayLike, errors: ArrayLike, calibrated: bool = True) -> Population:
    """Trust and the error rate run through the given values, and errors are spaced evenly at that rate."""

    def along(values: ArrayLike) -> NDArray[np.float64]:
        points = np.atleast_1d(np.asarray(values, dtype=float))
        return np.asarray(np.interp(np.linspace(0, 1, size), np.linspace(0, 1, len(points)), points))

    wrong = np.diff(np.ceil(np.cumsum(along(errors))), prepend=0) > 0
    return Population(along(trust), wrong, calibrated)


NEAR_TARGET = {
    "0.899 throughout, with confident scores": _population(1000, [0.99, 0.93], 0.101),
    "0.899 throughout, uncalibrated": _population(1000, [1, 0], 0.101, calibrated=False),
    "0.899 throughout, with one score": _population(5000, 0.97, 0.101),
    "0.895, with the errors most trusted": _population(1000, [0.99, 0.8], [0.21, 0]),
    "a clean top, and just under at every threshold after it": _population(
        1000, [0.99, 0.9], [0, 0, 0, 0.42, *[0.101] * 7]
    ),
    "0.899 in 120 records": _population(120, [0.999, 0.98], 0.101),
    # The hardest kind: the whole meets the target, but a lucky sample leaves a remainder that does not.
    "0.908 throughout": _population(1000, [1, 0], 0.092, calibrated=False),
    "0.911 throughout": _population(1000, [1, 0], 0.089, calibrated=False),
}
PRECISE = {
    "0.97, well scored": _population(1000, [0.999, 0.94], [0, 0.06]),
    "0.97, with scores that say nothing": _population(1000, [1, 0], 0.03, calibrated=False),
    "0.97, with one score": _population(5000, 0.97, 0.03),
}


def well_scored(right: float, auc: float, seed: int, size: int = 950) -> Population:
    """Calibrated trust, from evidence that is normal with one spread for right and for wrong records."""
    apart = float(ndtri(auc)) * 2**0.5
    wrong = np.arange(size) < round(size * (1 - right))
    evidence = np.random.default_rng(seed).normal(np.where(wrong, -apart / 2, apart / 2))
    return Population(expit(apart * evidence + logit(right)), wrong)
