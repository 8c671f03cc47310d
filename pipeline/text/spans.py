"""Places in a text, as half-open offsets counted in Unicode code points."""

from collections.abc import Iterable, Sequence

Span = tuple[int, int]
Segments = tuple[Span, ...]
"""The spans of one mention, in order and apart. Empty for a quote that could not be placed."""


def as_segments(spans: Iterable[Sequence[int]]) -> Segments:
    """Turn stored `[[start, end], ...]` lists back into segments."""
    return tuple((start, end) for start, end in spans)


def quote_of(text: str, segments: Segments) -> str:
    return " ".join(text[start:end] for start, end in segments)


def extent(segments: Segments) -> Span:
    return segments[0][0], segments[-1][1]


def length(segments: Segments) -> int:
    return sum(end - start for start, end in segments)


def overlap(first: Segments, second: Segments) -> int:
    """How many characters two mentions share."""
    return sum(max(0, min(b, d) - max(a, c)) for a, b in first for c, d in second)
