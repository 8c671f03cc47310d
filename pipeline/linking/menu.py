"""The menu: the concepts nearest to a mention, best first."""

from collections.abc import Sequence
from typing import Protocol

from pipeline.config import MENU_LINES
from pipeline.records import Menu, MenuLine
from pipeline.text.wording import wording
from pipeline.vocabulary import Vocabulary


class ConceptIndex(Protocol):
    def nearest(self, texts: Sequence[str], count: int) -> list[Menu]:
        """For each text, that many distinct usable concepts, nearest first."""
        ...


def menus(texts: Sequence[str], vocabulary: Vocabulary, index: ConceptIndex) -> dict[str, Menu]:
    distinct = list(dict.fromkeys(texts))
    nearest = index.nearest(distinct, MENU_LINES) if distinct else []
    return {
        text: _exact_first(text, lines, vocabulary) for text, lines in zip(distinct, nearest, strict=True)
    }


def _exact_first(text: str, nearest: Menu, vocabulary: Vocabulary) -> Menu:
    """An approximate index can miss even a concept whose name is these very words."""
    lines = {
        concept.code: MenuLine(
            concept.code, concept.name, next(n for n in concept.names if wording(n) == wording(text)), 1.0
        )
        for concept in vocabulary.named(text)
    }
    for line in nearest:
        lines.setdefault(line.code, line)
    return tuple(lines.values())[:MENU_LINES]
