"""How each reader, voter and judge has done on a project's records whose truth is known."""

from dataclasses import dataclass
from enum import StrEnum

FEWEST_CASES = 10
"""Fewer say nothing, in a phrase or in a decision."""
# Youden's J: the share of wrong records that a source opposes, less the share of right ones.
_LEAST_SEPARATION = 0.1
_WORTH_READING = 0.25


class Role(StrEnum):
    READER = "reader"
    VOTER = "voter"
    JUDGE = "judge"

    def key(self, name: str) -> str:
        """A source's name, made unique across the roles."""
        return f"{self}:{name}"


@dataclass(frozen=True, slots=True)
class Hits:
    right: int = 0
    total: int = 0

    @property
    def wrong(self) -> int:
        return self.total - self.right

    @property
    def share(self) -> float | None:
        """None with too few cases."""
        return self.right / self.total if self.total >= FEWEST_CASES else None


@dataclass(frozen=True, slots=True)
class TrackRecord:
    role: Role
    name: str
    model: str = ""
    """The language model that it called."""
    with_learner: bool = False
    """For a built-in source: whether its runs had a learner."""
    supported: Hits = Hits()
    """The records that it found, voted for or passed."""
    opposed: Hits = Hits()
    """The records that it missed, voted against or objected to."""
    alone: Hits = Hits()
    """A reader's records that no other reader found."""
    disputes: Hits = Hits()
    """A model's boundaries or picks that differed from the built-in ones, where one of the two was right."""

    @property
    def key(self) -> str:
        return self.role.key(self.name)

    @property
    def separation(self) -> float | None:
        """0 for a source that treats right and wrong records alike, and 1 for one that never errs."""
        right, wrong = self.supported.right + self.opposed.right, self.supported.wrong + self.opposed.wrong
        if min(right, wrong) < 2 * FEWEST_CASES:
            return None
        return self.opposed.wrong / wrong - self.opposed.right / right

    @property
    def separates(self) -> bool:
        return (self.separation or 0) >= _LEAST_SEPARATION

    @property
    def is_noise(self) -> bool:
        """It is known not to separate, and it neither finds nor mends enough to make up for that."""
        adds = (self.alone.share or 0) >= _WORTH_READING or (self.disputes.share or 0) > 0.5
        return self.separation is not None and not (self.separates or adds)


@dataclass(frozen=True, slots=True)
class ModelSay:
    """How far a standard run goes by its reading model, from 0 for not at all to 1."""

    quotes: float = 0.0
    """The share of the mentions that it finds alone that are expected to be right."""
    boundaries: float = 0.0
    picks: float = 0.0
    """Its boundary or pick replaces a built-in one whose probability is lower than this."""
