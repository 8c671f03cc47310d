"""How many wrong records a uniform sample can have missed, at every threshold at once.

Go down the wrong records in order of trust. Whether each fell into the sample is a draw from an urn,
whatever the scores are worth and however the errors cluster. So one can say beforehand: "by the time
that the sample has caught `found` of them and no more, at most `missed` have slipped through", for
several values of `found`, and work out exactly how likely it is that any of these statements fails.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]
_HALVINGS = 20


class Ceiling(NamedTuple):
    found: int
    """Above any threshold with at most this many wrong records in the sample..."""
    missed: int
    """...at most this many unread records are wrong."""


def ceilings(candidates: int, audits: int, found: Sequence[int], risk: float) -> tuple[Ceiling, ...]:
    """Low ceilings for the rising counts `found`, which all hold except with probability `risk`."""

    def at(level: float) -> tuple[Ceiling, ...]:
        missed = np.maximum.accumulate(roughly_missed(candidates, audits, found, level))
        return tuple(map(Ceiling, found, map(int, missed)))

    safe = tuple(Ceiling(each, candidates - audits) for each in found)
    low, high = 0.0, 0.5
    for _ in range(_HALVINGS):
        tried = at(level := (low + high) / 2)
        if chance_of_breach(candidates, audits, tried) <= risk:
            low, safe = level, tried
        else:
            high = level
    return safe


def roughly_missed(candidates: int, audits: int, found: ArrayLike, level: float) -> Numbers:
    """About the count that is passed with probability `level`. It shapes ceilings, and proves nothing."""
    # Pages that only show a certificate should not wait for SciPy to load.
    from scipy.special import betainccinv

    # The count is beta-binomial. This is the beta distribution with its mean and variance.
    unread, mean = candidates - audits, (np.asarray(found) + 1) / (audits + 1)
    weight = max(unread * (audits + 2) / (candidates + 1) - 1, 0.01)
    return np.asarray(np.rint(unread * betainccinv(mean * weight, (1 - mean) * weight, level)))


def chance_of_breach(candidates: int, audits: int, limits: Sequence[Ceiling]) -> float:
    """The exact probability that some ceiling fails, for the worst population that there is.

    One fails when the first `found + missed + 1` wrong records hold at most `found` of the sample.
    """
    caught = np.arange(limits[-1].found + 1)
    before, after = caught[:, None], caught[None, :]
    standing = (caught == 0).astype(float)
    passed, breached = 0, 0.0
    for found, missed in limits:
        if (reach := found + missed + 1) > candidates:
            break
        left, step = candidates - passed, reach - passed
        ways = _log_choose(audits - before, after - before)
        ways += _log_choose(left - (audits - before), step - (after - before))
        standing = standing @ np.exp(ways - _log_choose(left, step))
        breached += standing[: found + 1].sum()
        standing[: found + 1], passed = 0, reach
    return float(breached)


def _log_choose(among: ArrayLike, chosen: ArrayLike) -> Numbers:
    from scipy.special import gammaln

    n, k = np.broadcast_arrays(among, chosen)
    possible = (k >= 0) & (k <= n)
    n, k = n * possible, k * possible
    return np.where(possible, gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1), -np.inf)
