"""One entry for a document, from the entries of its entity types."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from pipeline.formats.writers.entries import ExportEntry, ReadingState
from pipeline.text.spans import Span

_BEST_FIRST = (ReadingState.READ, ReadingState.PARTLY_READ, ReadingState.NOT_READ, ReadingState.FAILED)


def merged(parts: Sequence[ExportEntry], types: int) -> ExportEntry:
    """Text is complete where it is for all the export's `types`, and as well read as by the worst."""
    if types == 1:
        return parts[0]
    has_all = len(parts) == types
    mentions = (each for part in parts for each in part.mentions)
    return replace(
        parts[0],
        label="",
        parts=parts,
        mentions=sorted(mentions, key=lambda each: (not each.segments, each.segments)),
        rejections=[each for part in parts for each in part.rejections],
        complete=reduce(_shared, (part.complete for part in parts)) if has_all else (),
        wholly_complete=has_all and all(part.wholly_complete for part in parts),
        reading=max((part.reading for part in parts), key=lambda each: _BEST_FIRST.index(each.state)),
        notes=[each for part in parts for each in part.notes],
        withdrawn=sorted(each for part in parts for each in part.withdrawn),
    )


def _shared(ours: tuple[Span, ...], theirs: tuple[Span, ...]) -> tuple[Span, ...]:
    overlaps = ((max(one[0], other[0]), min(one[1], other[1])) for one in ours for other in theirs)
    return tuple((start, end) for start, end in overlaps if start < end)
