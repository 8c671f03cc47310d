"""The concepts whose names lie nearest in meaning."""

from collections.abc import Sequence

from pipeline.config import MENU_LINES
from pipeline.context import Context
from pipeline.records import Menu
from pipeline.retrievers.protocol import Retriever


def retrieve(context: Context, texts: Sequence[str]) -> list[Menu]:
    return context.index.nearest(texts, MENU_LINES)


RETRIEVER = Retriever("nearest_names", retrieve)
