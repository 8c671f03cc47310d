"""Simultaneous hypergeometric bounds on the number of wrong records that a uniform sample has missed.

Sort the wrong records by trust. The sample is uniform, so the number of sampled records among the first n
is hypergeometric, however good the scores are and however the errors cluster. A bound says: "above any
threshold with at most `found` errors in the sample, at most `missed` unread records are wrong". Several
bounds are fixed before the draw, and the probability that any of them fails is computed exactly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]
_HALVINGS = 20


class ErrorBound(NamedTuple):
    found: int
    """Above any threshold with at most this many wrong records in the sample..."""
    missed: int
    """...at most this many unread records are wrong."""


def error_bounds(candidates: int, audits: int, found: Sequence[int], risk: float) -> tuple[ErrorBound, ...]:
    """A tight bound for each of the rising counts `found`. All hold, except with probability `risk`."""

    def at(level: float) -> tuple[ErrorBound, ...]:
        missed = np.maximum.accumulate(approximate_bounds(candidates, audits, found, level))
        return tuple(map(ErrorBound, found, map(int, missed)))

    proven = tuple(ErrorBound(each, candidates - audits) for each in found)
    low, high = 0.0, 0.5
    for _ in range(_HALVINGS):
        tried = at(level := (low + high) / 2)
        if failure_probability(candidates, audits, tried) <= risk:
            low, proven = level, tried
        else:
            high = level
    return proven


def approximate_bounds(candidates: int, audits: int, found: ArrayLike, level: float) -> Numbers:
    """Roughly the count of missed errors that is exceeded with probability `level`.

    It only proposes bounds. `failure_probability` checks them.
    """
    # Pages that only show a certificate should not wait for SciPy to load.
    from scipy.special import betainccinv

    # The count is beta-binomial. This is the beta distribution with its mean and variance.
    unread, mean = candidates - audits, (np.asarray(found) + 1) / (audits + 1)
    weight = max(unread * (audits + 2) / (candidates + 1) - 1, 0.01)
    return np.asarray(np.rint(unread * betainccinv(mean * weight, (1 - mean) * weight, level)))


def failure_probability(candidates: int, audits: int, bounds: Sequence[ErrorBound]) -> float:
    """The exact probability that any of the bounds fails, in the worst possible population.

    A bound fails when the first `found + missed + 1` wrong records hold at most `found` of the sample.
    """
    caught = np.arange(bounds[-1].found + 1)
    before, after = caught[:, None], caught[None, :]
    not_failed = (caught == 0).astype(float)
    passed, failed = 0, 0.0
    for found, missed in bounds:
        if (reach := found + missed + 1) > candidates:
            break
        left, step = candidates - passed, reach - passed
        ways = _log_choose(audits - before, after - before)
        ways += _log_choose(left - (audits - before), step - (after - before))
        not_failed = not_failed @ np.exp(ways - _log_choose(left, step))
        failed += not_failed[: found + 1].sum()
        not_failed[: found + 1], passed = 0, reach
    return float(failed)


def _log_choose(among: ArrayLike, chosen: ArrayLike) -> Numbers:
    from scipy.special import gammaln

    n, k = np.broadcast_arrays(among, chosen)
    possible = (k >= 0) & (k <= n)
    n, k = n * possible, k * possible
    return np.where(possible, gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1), -np.inf)
