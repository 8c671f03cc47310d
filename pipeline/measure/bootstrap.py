"""Comparing two configurations by a paired bootstrap over documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.measure.counts import MatchCounts

RESAMPLES = 2000
FEWEST_DOCUMENTS = 20
"""With fewer, a bootstrap's interval is too narrow to trust."""


@dataclass(frozen=True, slots=True)
class Comparison:
    documents: int
    first: float
    second: float
    difference: float
    """The first F1 less the second."""
    low: float
    high: float
    """The 95% interval of the difference."""
    floor: float | None
    """The widest range of F1 between cold repeats of either configuration."""
    within_noise: bool
    reason: str


def compare(
    pairs: Sequence[tuple[MatchCounts, MatchCounts]], floor: float | None = None, seed: int = 0
) -> Comparison | None:
    """Each pair is one document under the two configurations. None if either has no F1."""
    first, second = (sum((pair[side] for pair in pairs), MatchCounts()).f1 for side in (0, 1))
    if first is None or second is None:
        return None
    # Drawing documents is drawing from their distinct tallies, of which even a large corpus has few.
    rows = [(a.matched, a.predicted + a.gold, b.matched, b.predicted + b.gold) for a, b in pairs]
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    sums = np.random.default_rng(seed).multinomial(len(pairs), counts / len(pairs), RESAMPLES) @ distinct
    f1 = 2 * sums[:, ::2] / np.maximum(sums[:, 1::2], 1)
    low, high = map(float, np.percentile(f1[:, 0] - f1[:, 1], [2.5, 97.5]))
    difference, doubt = first - second, ""
    if low <= 0 <= high:
        doubt = "The interval includes zero: other documents could reverse the difference."
    elif floor is not None and abs(difference) <= floor:
        doubt = "Repeats of one configuration differ by as much."
    elif len(pairs) < FEWEST_DOCUMENTS:
        doubt = f"Fewer than {FEWEST_DOCUMENTS} documents are too few to tell."
    holds = "The interval excludes zero" + (
        ". Neither run has scored repeats, so the model's own variation is unknown."
        if floor is None
        else ", and repeats differ by less."
    )
    return Comparison(len(pairs), first, second, difference, low, high, floor, bool(doubt), doubt or holds)
