"""A text cut into stretches, each plain or the place of an item."""

from collections.abc import Iterable

from pipeline.measure.consistency.figures import ListedItem
from pipeline.measure.consistency.places import places
from pipeline.text.spans import Span


def marked(text: str, items: Iterable[ListedItem]) -> list[tuple[str, ListedItem | None]]:
    """Where items overlap the longer is marked, and of an item's spellings the one most listed."""
    found = [(span, item) for item in items for span in places(text, item.name)]
    taken: set[int] = set()
    chosen: dict[Span, ListedItem] = {}
    for span, item in sorted(found, key=lambda each: (each[0][0] - each[0][1], -each[1].listed)):
        if taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            chosen[span] = item
    stretches: list[tuple[str, ListedItem | None]] = []
    at = 0
    for start, end in sorted(chosen):
        stretches += [(text[at:start], None), (text[start:end], chosen[start, end])]
        at = end
    return [stretch for stretch in (*stretches, (text[at:], None)) if stretch[0]]
