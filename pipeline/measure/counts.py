"""Counts that add up over documents, and the figures that follow from them.

A figure with nothing to divide by is None, never zero.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field


def ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True, slots=True)
class MatchCounts:
    """The counts behind precision, recall and F1, for one matching of predictions to gold."""

    matched: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "MatchCounts") -> "MatchCounts":
        return MatchCounts(
            self.matched + other.matched, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float | None:
        return ratio(self.matched, self.predicted)

    @property
    def recall(self) -> float | None:
        return ratio(self.matched, self.gold)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.matched, self.predicted + self.gold)


@dataclass(frozen=True, slots=True)
class SpanRuleCounts:
    """The counts under one rule for matching spans: exact, or overlapping."""

    detection: MatchCounts = field(default_factory=MatchCounts)
    """The span alone, over all records."""
    coded: MatchCounts = field(default_factory=MatchCounts)
    """Span plus code, over all records."""
    shipped: MatchCounts = field(default_factory=MatchCounts)
    """Span plus code, with only the shipped records as predictions."""

    def __add__(self, other: "SpanRuleCounts") -> "SpanRuleCounts":
        return SpanRuleCounts(
            self.detection + other.detection, self.coded + other.coded, self.shipped + other.shipped
        )

    @property
    def coverage(self) -> float | None:
        """The share of records that were shipped."""
        return ratio(self.shipped.predicted, self.coded.predicted)

    @property
    def accuracy(self) -> float | None:
        """The share of shipped records that are right. A false mention is a wrong record."""
        return self.shipped.precision

    @property
    def yield_(self) -> float | None:
        """Right shipped records over all records. It cannot see missed mentions: show recall beside it."""
        return ratio(self.shipped.matched, self.coded.predicted)


@dataclass(frozen=True, slots=True)
class Counts:
    """All that is counted, for one document or for many."""

    exact: SpanRuleCounts = field(default_factory=SpanRuleCounts)
    overlap: SpanRuleCounts = field(default_factory=SpanRuleCounts)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.exact + other.exact, self.overlap + other.overlap)


def total(counts: Iterable[Counts]) -> Counts:
    """The counts of several documents, such as one resample of a bootstrap."""
    return sum(counts, Counts())
