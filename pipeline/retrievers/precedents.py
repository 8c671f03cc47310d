"""The concepts that people gave to these very words, the commonest first."""

from collections.abc import Sequence

from pipeline.context import Context
from pipeline.memory import MemoryEntry
from pipeline.records import Menu, MenuLine
from pipeline.retrievers.protocol import Retriever
from pipeline.vocabulary import Vocabulary


def retrieve(context: Context, texts: Sequence[str]) -> list[Menu]:
    return [_lines(context.memory.recall(text), context.vocabulary) for text in texts]


def _lines(entry: MemoryEntry, vocabulary: Vocabulary) -> Menu:
    answers = sorted(entry.answers, key=lambda codes: (-entry.answers[codes], codes))
    allowed = (code for codes in answers for code in codes if vocabulary.allows(code))
    return tuple(MenuLine(code, vocabulary[code].name, entry.words, 1.0) for code in allowed)


RETRIEVER = Retriever("precedents", retrieve, leads=True)
