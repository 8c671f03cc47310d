"""From a blind sample to a threshold above which the unread records are precise enough.

`audit_plan` fixes an `AuditPlan` before anything is drawn. Its error bounds hold for all thresholds at once,
so the threshold may be chosen afterwards. They bound a count, so they also hold for any part of the records.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.documents import Annotation
from pipeline.measure.error_bounds import ErrorBound

FIRST_SHARE = 0.9
"""Of a population's error budget, what the first attempt spends. Each later one spends half of the rest."""
ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class AuditPlan:
    precision: float
    risk: float
    """The most that this attempt adds to the chance of a false certificate."""
    lowest_trust: float
    """Records with at least this trust are the candidates."""
    candidates: int
    audits: int
    ceilings: tuple[ErrorBound, ...]
    """The error bounds, under the name that stored audits and exports have for them."""

    @property
    def attainable(self) -> list[tuple[ErrorBound, int]]:
        """The bounds that could certify something, each with the unread records that it needs."""
        needs = [(each, self.needs(each.missed)) for each in self.ceilings]
        return [(each, records) for each, records in needs if records <= self.candidates - self.audits]

    def needs(self, wrong: int) -> int:
        """The fewest records that still reach the precision when `wrong` of them are wrong."""
        return max(1, math.ceil(wrong / (1 - self.precision) - ROUNDING))


@dataclass(frozen=True, slots=True)
class Certificate:
    threshold: float
    records: int
    """The unread candidates with at least that trust."""
    most_wrong: int

    def precision_of(self, part: int) -> float:
        """The lowest precision of any `part` of the records, since all the wrong ones may be in that part."""
        return max(0.0, 1 - self.most_wrong / part) if part else 0.0


def risk_of_attempt(confidence: float, spent: float) -> float:
    """What the next attempt on a population may spend, so that all of them stay within the confidence."""
    return max(0.0, 1 - confidence - spent) * (0.5 if spent else FIRST_SHARE)


def draw(plan: AuditPlan, trust: ArrayLike, random: np.random.Generator) -> NDArray[np.intp]:
    """Positions in `trust`: a uniform sample of the candidates, without replacement, in random order."""
    return random.choice(np.flatnonzero(np.asarray(trust) >= plan.lowest_trust), plan.audits, replace=False)


def is_right(record: Annotation, accepted: Annotation | None) -> bool:
    """The same segments, denial and set of codes, and the same choice for each attribute that it claims."""
    if accepted is None or (record.segments, record.denied) != (accepted.segments, accepted.denied):
        return False
    return set(record.codes) == set(accepted.codes) and set(record.attributes) <= set(accepted.attributes)


def certify(plan: AuditPlan, unread: ArrayLike, wrong: ArrayLike) -> Certificate | None:
    """The lowest threshold that the sample supports, if there is one.

    `unread` is the trust of the candidates outside the sample; any of them may be left out. `wrong` is
    the trust of every sampled record that was not found right, so of the unanswered ones too.
    """
    trust, errors = np.asarray(unread, dtype=float), np.sort(wrong)[::-1]
    trust = trust[trust >= plan.lowest_trust]
    best = None
    for found, missed in plan.ceilings:
        above = trust[trust > errors[found]] if found < len(errors) else trust
        if len(above) >= plan.needs(missed) and (best is None or len(above) > best.records):
            best = Certificate(float(above.min()), len(above), missed)
    return best
