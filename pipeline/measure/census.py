"""How many rows have each set of tags. A figure keeps its selection, so that its rows can be listed.

A selection is terms parted by spaces, and a row must meet them all. A term is tags parted by commas;
a row meets it by having them all, or, after a minus, by lacking one.
"""

from base64 import b64decode, b64encode
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.measure.counts import ratio
from pipeline.measure.tags import Tag


@dataclass(frozen=True, slots=True)
class Count:
    value: int
    where: str


@dataclass(frozen=True, slots=True)
class Share:
    value: float | None
    part: int
    whole: int
    where: str
    """Selects the part."""


@dataclass(frozen=True)
class Census:
    """A profile is one distinct set of tags. There are far fewer of them than rows."""

    sizes: tuple[int, ...]
    columns: dict[str, str]
    """For each tag, a bit a profile, in base 64."""

    def count(self, *terms: str) -> Count:
        where = " ".join(terms)
        return Count(int(self._sizes.dot(self._meeting(where))), where)

    def scored(self, *terms: str) -> Count | None:
        """A count that takes gold to know."""
        return self.count(Tag.SCORED, *terms) if self.has_scores else None

    def share(self, part: str, *whole: str) -> Share:
        some, every = self.count(*whole, part), self.count(*whole)
        return Share(ratio(some.value, every.value), some.value, every.value, some.where)

    def profiles(self, where: str) -> list[int]:
        return [int(number) for number in np.flatnonzero(self._meeting(where))]

    @property
    def has_scores(self) -> bool:
        return Tag.SCORED in self.columns

    def _meeting(self, where: str) -> NDArray[np.bool_]:
        meeting = np.ones(len(self.sizes), dtype=bool)
        for term in where.split():
            has_all = np.logical_and.reduce([self._column(tag) for tag in term.removeprefix("-").split(",")])
            meeting &= ~has_all if term.startswith("-") else has_all
        return meeting

    def _column(self, tag: str) -> NDArray[np.bool_]:
        return self._bits[tag] if tag in self.columns else np.zeros(len(self.sizes), dtype=bool)

    @cached_property
    def _bits(self) -> dict[str, NDArray[np.bool_]]:
        return {
            tag: np.unpackbits(np.frombuffer(b64decode(packed), np.uint8), count=len(self.sizes)).astype(bool)
            for tag, packed in self.columns.items()
        }

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        return np.array(self.sizes, dtype=np.int64)


class CensusTaker:
    def __init__(self) -> None:
        self._profiles: dict[str, int] = {}
        self._sizes: list[int] = []
        self._holders: dict[str, list[int]] = defaultdict(list)

    def add(self, tags: frozenset[str]) -> int:
        """Count a row, and give the number of its profile."""
        number = self._profiles.setdefault(" ".join(sorted(tags)), len(self._sizes))
        if number == len(self._sizes):
            self._sizes.append(0)
            for tag in tags:
                self._holders[str(tag)].append(number)
        self._sizes[number] += 1
        return number

    def census(self) -> Census:
        columns = {}
        for tag, holders in self._holders.items():
            bits = np.zeros(len(self._sizes), dtype=bool)
            bits[holders] = True
            columns[tag] = b64encode(np.packbits(bits).tobytes()).decode()
        return Census(tuple(self._sizes), columns)
