"""Seeded splits by document: a pool to learn from, a part to develop on, and a part held out."""

from dataclasses import dataclass
from enum import StrEnum

from pipeline.formats.writers.splits import SplitShares as ExportSplit


class Split(StrEnum):
    POOL = "pool"
    DEVELOPMENT = "development"
    HELD_OUT = "held_out"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


_SIDES = {"train": Split.POOL, "validation": Split.DEVELOPMENT, "test": Split.HELD_OUT}


@dataclass(frozen=True, slots=True)
class Splits:
    """Percentages of the documents. The pool takes the rest."""

    development: int
    held_out: int
    seed: int = 0

    def of(self, text: str) -> Split:
        """The draw is an export's, so that its test side, with the same figures, is the held-out split."""
        return _SIDES[ExportSplit(self.development, self.held_out, self.seed).of(text)]

    def draws(self, split: Split) -> range:
        """The draws, out of 0 to 99, that put a document in a split."""
        edge = self.held_out + self.development
        return {
            Split.HELD_OUT: range(self.held_out),
            Split.DEVELOPMENT: range(self.held_out, edge),
            Split.POOL: range(edge, 100),
        }[split]
