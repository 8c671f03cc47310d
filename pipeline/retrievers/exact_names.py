"""The concepts that have these very words as a name. An approximate index can miss even those."""

from collections.abc import Sequence

from pipeline.context import Context
from pipeline.records import Menu, MenuLine
from pipeline.retrievers.protocol import Retriever
from pipeline.text.wording import wording
from pipeline.vocabulary import Concept


def retrieve(context: Context, texts: Sequence[str]) -> list[Menu]:
    return [tuple(_line(concept, text) for concept in context.vocabulary.named(text)) for text in texts]


def _line(concept: Concept, text: str) -> MenuLine:
    matched = next(name for name in concept.names if wording(name) == wording(text))
    return MenuLine(concept.code, concept.name, matched, 1.0)


RETRIEVER = Retriever("exact_names", retrieve, leads=True)
