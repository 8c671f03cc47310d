"""The concepts that people gave to the wordings that lie nearest in meaning."""

from collections.abc import Sequence

from pipeline.context import Context
from pipeline.records import Menu
from pipeline.retrievers.protocol import Retriever

_LINES = 5


def retrieve(context: Context, texts: Sequence[str]) -> list[Menu]:
    if context.memory.index is None:
        return [() for _ in texts]
    menus = context.memory.index.nearest(texts, _LINES)
    return [tuple(line for line in menu if context.vocabulary.allows(line.code)) for menu in menus]


RETRIEVER = Retriever("nearest_decisions", retrieve)
