"""Nearest-neighbour search over the names of concepts."""

from collections.abc import Hashable, Sequence
from typing import Protocol

from pipeline.records import Menu


class ConceptIndex(Hashable, Protocol):
    def nearest(self, texts: Sequence[str], count: int) -> list[Menu]:
        """For each text, that many distinct usable concepts, nearest first."""
        ...
