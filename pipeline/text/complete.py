"""Complete text: stretches in which no mention is missing."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from pipeline.text.spans import Segments, Span, extent
from pipeline.text.words import sentences


def still_complete(text: str, complete: Sequence[Span], missing: Sequence[Segments]) -> tuple[Span, ...]:
    """Without the sentences of mentions that were left out. A model would learn to miss those."""
    if not (complete and any(missing)):
        return tuple(complete)
    every = sentences(text)
    starts = [start for start, _ in every]
    spoiled = {
        number
        for start, end in (extent(segments) for segments in missing if segments)
        for number in range(bisect_right(starts, start) - 1, bisect_left(starts, end))
    }
    kept: list[Span] = []
    for start, end in complete:
        for number in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            if number not in spoiled:
                a, b = max(start, every[number][0]), min(end, every[number][1])
                kept.append((kept.pop()[0] if kept and kept[-1][1] == a else a, b))
    return tuple(kept)
