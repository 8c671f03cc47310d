"""The concepts that have these words as a name, in another form or order, or but for a slip."""

from collections.abc import Sequence

from pipeline.config import MENU_LINES
from pipeline.context import Context
from pipeline.records import Menu, MenuLine
from pipeline.retrievers.protocol import Retriever
from pipeline.variants import variants_of

# Below an exact name, and above nearly all that lies near in meaning.
_SAME_LEMMAS, _SAME_ROOTS = 0.995, 0.99


def retrieve(context: Context, texts: Sequence[str]) -> list[Menu]:
    return [_lines(context, text) for text in texts]


def _lines(context: Context, text: str) -> Menu:
    vocabulary, lemmas = context.vocabulary, context.vocabulary.normaliser.lemmas
    ours = lemmas(text)
    lines = (
        MenuLine(code, vocabulary[code].name, name, _SAME_LEMMAS if lemmas(name) == ours else _SAME_ROOTS)
        for code, name in variants_of(vocabulary).names_like(ours).items()
    )
    return tuple(sorted(lines, key=lambda line: -line.similarity)[:MENU_LINES])


RETRIEVER = Retriever("name_variants", retrieve)
