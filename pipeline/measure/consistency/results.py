"""All that a cell's evidence shows: the four figures, raw and merged, and the checks beside them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pipeline.measure.consistency.design import Cell, Design, Text
from pipeline.measure.consistency.figures import (
    CellReplies,
    Figures,
    ListedItem,
    Rate,
    figures,
    item_of,
    items_of,
    rate,
)
from pipeline.measure.consistency.key import KeyEntry, in_key
from pipeline.measure.consistency.places import places, spelling

Concepts = Mapping[str, tuple[str, str]]
"""The code and name of each item's concept."""


@dataclass(frozen=True, slots=True)
class ItemRow:
    text: Text
    item: ListedItem
    in_text: bool
    in_key: bool | None
    concept: tuple[str, str] | None


@dataclass(frozen=True)
class CellResult:
    design: Design
    number: int
    """Counts the design's cells from 1."""
    cell: Cell
    evidence: Mapping[Text, CellReplies]
    """Of the texts that are done. The same words in two texts are two items."""
    concepts: Concepts | None = None

    @property
    def complete(self) -> bool:
        return len(self.evidence) == len(self.design.texts)

    @cached_property
    def rows(self) -> list[ItemRow]:
        key, concepts = self.design.key, self.concepts or {}
        return [
            ItemRow(
                text,
                item,
                bool(places(text.text, item.name)),
                in_key(key, item.name) if key else None,
                concepts.get(item.name),
            )
            for text, evidence in self.evidence.items()
            for item in items_of(evidence)
        ]

    @cached_property
    def raw(self) -> Figures:
        return figures([row.item for row in self.rows])

    @cached_property
    def by_spelling(self) -> Figures:
        return self._merged(spelling)

    @cached_property
    def by_concept(self) -> Figures | None:
        concepts = self.concepts
        return None if concepts is None else self._merged(lambda item: concepts.get(item, item))

    @cached_property
    def decoys(self) -> list[tuple[Text, ListedItem]]:
        return [
            (text, item_of(evidence, decoy))
            for text, evidence in self.evidence.items()
            for decoy in self.design.decoys_for(text)
        ]

    @cached_property
    def decoys_accepted(self) -> Rate | None:
        return rate((decoy.yes, decoy.answers) for _, decoy in self.decoys)

    @property
    def credulous(self) -> bool:
        """It says yes to most decoys, so a low repudiation is no credit to it."""
        return self.decoys_accepted is not None and self.decoys_accepted.value > 0.5

    @property
    def not_in_text(self) -> int:
        return sum(not row.in_text for row in self.rows)

    @cached_property
    def key_listings(self) -> list[tuple[KeyEntry, int, int]]:
        """Each entry of the key, the surveys that listed it, and all well-formed surveys."""
        lists = [survey for evidence in self.evidence.values() for survey in evidence.lists]
        return [
            (entry, sum(any(map(entry.fits, survey)) for survey in lists), len(lists))
            for entry in self.design.key
        ]

    @cached_property
    def recall(self) -> Rate | None:
        """How much of the key a survey lists."""
        return rate((listed, of) for entry, listed, of in self.key_listings if not entry.optional)

    @cached_property
    def precision(self) -> Rate | None:
        """How much of a survey is in the key."""
        keyed = (row for row in self.rows if row.in_key is not None)
        return rate((row.item.listed if row.in_key else 0, row.item.listed) for row in keyed)

    @property
    def malformed_surveys(self) -> int:
        return sum(len(each.surveys) - len(each.lists) for each in self.evidence.values())

    @property
    def malformed_answers(self) -> int:
        return sum(said.count(None) for each in self.evidence.values() for said in each.answers.values())

    @property
    def malformed(self) -> int:
        return self.malformed_surveys + self.malformed_answers

    @property
    def full_lists(self) -> int:
        return sum(each.full_lists for each in self.evidence.values())

    def _merged(self, same: Callable[[str], Hashable]) -> Figures:
        return figures([item for evidence in self.evidence.values() for item in items_of(evidence, same)])
