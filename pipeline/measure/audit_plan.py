"""Choosing an audit's candidates, size and error bounds, by Monte Carlo simulation on the trust scores.

Scores that mislead make a poor plan and a wrong forecast. They cannot make a certificate false.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from pipeline.measure.certificate import ROUNDING, AuditPlan
from pipeline.measure.error_bounds import Numbers, approximate_bounds, error_bounds

_SIMULATIONS = 1000
_MOST_BOUNDS = 12
_SIZES = (0.25, 0.4, 0.55, 0.7, 0.85, 1.0)
"""The sample sizes to try, as shares of the largest one allowed."""
_WIDTHS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
"""The shares of the records to try as candidates."""
_TOPS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_BOTTOMS = (0.0, 0.2, 0.4, 0.55, 0.7, 1.0)
_WORTH_MORE_AUDITS = 0.005
"""The gain in the share of unread records certified, below which the smaller audit is taken."""
# The standard deviation of the logarithm of the true error rate around the expected one.
_DOUBT_IF_CALIBRATED, _DOUBT_IF_NOT = 0.2, 0.9


@dataclass(frozen=True, slots=True)
class Forecast:
    chance: float
    """The probability that the audit gives a certificate."""
    ships: int
    """The median of the unread records certified, where there is a certificate."""
    low: int
    high: int
    """`low` and `high` are the 10th and 90th percentiles of the same count."""


@dataclass(frozen=True, slots=True)
class _Design:
    candidates: int
    audits: int
    found: tuple[int, ...]


def plan_audit(
    trust: ArrayLike, *, precision: float, risk: float, most_audits: int, calibrated: bool
) -> tuple[AuditPlan, Forecast] | None:
    """The plan that should certify the largest share of what stays unread. It is deterministic.

    None if not even a faultless sample could certify anything. Without calibration, the forecast
    rests on a guess, and is not to be shown.
    """
    ranked = np.sort(np.asarray(trust, dtype=float))[::-1]
    # Past a third of the records, an audit saves little reading.
    if not (most_audits := min(most_audits, len(ranked) // 3)) or risk <= 0:
        return None
    simulation = _Simulation(ranked, precision, risk, most_audits, calibrated)
    shares = {design: simulation.share(design) for design in simulation.designs()}
    good_enough = max(shares.values(), default=0) - _WORTH_MORE_AUDITS

    def merit(design: _Design) -> tuple[bool, int, float, int]:
        good = shares[design] >= good_enough > 0
        return good, -design.audits if good else 0, shares[design], design.audits

    for design in sorted(shares, key=merit, reverse=True):
        bounds = error_bounds(design.candidates, design.audits, design.found, risk)
        lowest = float(ranked[design.candidates - 1])
        plan = AuditPlan(precision, risk, lowest, design.candidates, design.audits, bounds)
        if plan.attainable:
            return plan, _forecast(simulation.shipped(design, np.array([each.missed for each in bounds])))
    return None


def _forecast(shipped: Numbers) -> Forecast:
    certified = shipped[shipped > 0]
    median, low, high = np.percentile(certified, [50, 10, 90]) if len(certified) else (0, 0, 0)
    return Forecast(len(certified) / len(shipped), int(median), int(low), int(high))


class _Simulation:
    """Simulates audits of each design. Errors reach the sample as a Poisson process along the ranking."""

    def __init__(self, ranked: Numbers, precision: float, risk: float, most: int, calibrated: bool) -> None:
        self._size, self._allowed, self._risk, self._most = len(ranked), 1 - precision, risk, most
        # A threshold cannot part records of equal trust.
        self._cuts = np.concatenate([[0], np.flatnonzero(np.diff(ranked)) + 1, [len(ranked)]])
        guess = self._allowed * np.geomspace(0.15, 3, len(ranked))
        errors = np.clip(1 - ranked if calibrated else guess, 1e-4, 1)
        self._errors_above = np.concatenate([[0], np.cumsum(errors)])[self._cuts]
        random = np.random.default_rng(0)
        worse = random.lognormal(0, _DOUBT_IF_CALIBRATED if calibrated else _DOUBT_IF_NOT, _SIMULATIONS)
        self._arrivals = random.exponential(size=(most + 1, _SIMULATIONS)).cumsum(axis=0) / worse
        self._reached: dict[tuple[int, int, int], Numbers] = {}

    def designs(self) -> Iterator[_Design]:
        widths = self._cuts[np.searchsorted(self._cuts, np.array(_WIDTHS) * self._size)]
        sizes = {max(1, round(self._most * each)) for each in _SIZES}
        for candidates, audits in product(sorted(set(map(int, widths))), sorted(sizes)):
            if candidates < 2 * audits:
                continue
            missed = approximate_bounds(candidates, audits, np.arange(audits * self._allowed), self._risk)
            if not (usable := int(np.sum(missed <= self._allowed * (candidates - audits) + ROUNDING))):
                continue
            for top, bottom in product(_TOPS, _BOTTOMS):
                found = np.linspace(bottom, 1, _MOST_BOUNDS) * top * (usable - 1)
                yield _Design(candidates, audits, tuple(sorted(set(map(round, found.tolist())))))

    def share(self, design: _Design) -> float:
        # Neighbouring bounds mostly fail together, so each further bound adds little risk.
        level = self._risk / (1 + 1.3 * np.log((design.found[-1] + 1) / (design.found[0] + 1)))
        missed = approximate_bounds(design.candidates, design.audits, design.found, level)
        return float(self.shipped(design, missed).mean()) / (self._size - design.audits)

    def shipped(self, design: _Design, missed: Numbers) -> Numbers:
        """The unread records that each simulation certifies."""
        unread = np.array([self._unread(design.candidates, design.audits, each) for each in design.found])
        return np.asarray((unread * (missed[:, None] <= self._allowed * unread + ROUNDING)).max(axis=0))

    def _unread(self, candidates: int, audits: int, found: int) -> Numbers:
        """In each simulation, the unread records above the sampled error that follows the first `found`."""
        if (key := (candidates, audits, found)) not in self._reached:
            sampled = audits / candidates
            above = self._cuts[np.searchsorted(self._errors_above, self._arrivals[found] / sampled) - 1]
            self._reached[key] = np.minimum(above, candidates) * (1 - sampled)
        return self._reached[key]
