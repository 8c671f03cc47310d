"""Recall from a random sample of documents, with an interval that allows for misses coming in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.measure.counts import MatchCounts

CONFIDENCE = 0.95


@dataclass(frozen=True, slots=True)
class Recall:
    matched: int
    mentions: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.matched / self.mentions


def recall(documents: Sequence[MatchCounts]) -> Recall | None:
    """None with fewer than two documents, or no mention in them.

    The interval is Korn and Graubard's: Clopper and Pearson's, for as many independent mentions as
    the sample is worth. It is approximate.
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    matched, mentions = np.array([(each.matched, each.gold) for each in documents]).reshape(-1, 2).T
    count, total = len(documents), int(mentions.sum())
    if count < 2 or not total:
        return None
    share, tail = matched.sum() / total, (1 - CONFIDENCE) / 2
    variance = np.sum((matched - share * mentions) ** 2) * count / (count - 1) / total**2
    # With no spread to go by, a document's mentions are taken to stand or fall together.
    worth = share * (1 - share) / variance if variance else total**2 / np.sum(mentions**2)
    worth = min(total, worth * (ndtri(tail) / stdtrit(count - 1, tail)) ** 2)
    hits, misses = worth * share, worth * (1 - share)
    low = betaincinv(hits, misses + 1, tail) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - tail) if misses else 1
    return Recall(int(matched.sum()), total, float(low), float(high))
