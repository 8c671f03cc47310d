"""When two items are the same, and where an item stands in a text."""

from collections import defaultdict
from functools import lru_cache

from pipeline.text.spans import Span
from pipeline.text.wording import printable
from pipeline.text.words import is_possessive, stem, stems, words


def as_item(written: str) -> str:
    return printable(written).lower()


@lru_cache(maxsize=2**14)
def spelling(item: str) -> tuple[str, ...]:
    """What an item shares with its variants: plurals, hyphens, possessives and British spellings."""
    return stems(item) or (item,)


def places(text: str, item: str) -> list[Span]:
    """Where the item's words stand together, in any spelling."""
    sought, (keys, spans, starts) = spelling(item), _index(text)
    return [
        (spans[first][0], spans[first + len(sought) - 1][1])
        for first in starts.get(sought[0], ())
        if keys[first : first + len(sought)] == sought
    ]


@lru_cache(maxsize=64)
def _index(text: str) -> tuple[tuple[str, ...], list[Span], dict[str, list[int]]]:
    tokens = [token for token in words(text) if not is_possessive(text, token)]
    keys = tuple(stem(token.key) for token in tokens)
    starts = defaultdict(list)
    for number, key in enumerate(keys):
        starts[key].append(number)
    return keys, [(token.start, token.end) for token in tokens], starts
