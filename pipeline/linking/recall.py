"""Remembered wordings join the menu, as if they were names."""

from collections.abc import Sequence

from pipeline.config import MENU_LINES
from pipeline.learning.memory import Entry, Memory
from pipeline.records import Menu, MenuLine
from pipeline.vocabulary import Vocabulary

_RECALLED_LINES = 5


def recalled(texts: Sequence[str], vocabulary: Vocabulary, memory: Memory) -> dict[str, Menu]:
    """For each text, the concepts that people gave to the nearest wordings."""
    if not (memory.index and texts):
        return {}
    return {
        text: tuple(line for line in lines if vocabulary.allows(line.code))
        for text, lines in zip(texts, memory.index.nearest(texts, _RECALLED_LINES), strict=True)
    }


def with_memory(menu: Menu, near: Menu, entry: Entry, vocabulary: Vocabulary) -> Menu:
    """First what people gave to these very words, the commonest on top; then the rest, nearest first."""
    given = sorted(entry.answers, key=lambda codes: (-entry.answers[codes], codes))
    lines = {
        code: MenuLine(code, vocabulary[code].name, entry.words, 1.0)
        for codes in given
        for code in codes
        if vocabulary.allows(code)
    }
    for line in sorted((*menu, *near), key=lambda line: -line.similarity):
        lines.setdefault(line.code, line)
    return tuple(lines.values())[:MENU_LINES]
