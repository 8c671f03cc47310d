"""Seeded splits by document."""

import hashlib
from dataclasses import dataclass

SIDES = ("train", "validation", "test")


@dataclass(frozen=True, slots=True)
class SplitShares:
    """Percentages of the documents. Training takes the rest."""

    validation: int = 10
    test: int = 10
    seed: int = 0

    @property
    def train(self) -> int:
        return 100 - self.validation - self.test

    def of(self, text: str) -> str:
        """By the text alone: copies of a document stay together, and it keeps its side in later exports."""
        digest = hashlib.sha256(f"{self.seed} {text}".encode()).digest()
        draw = int.from_bytes(digest[:8]) % 100
        return "test" if draw < self.test else "validation" if draw < self.test + self.validation else "train"
