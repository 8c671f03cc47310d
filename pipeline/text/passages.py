"""Cutting a document into passages that fit a model's context."""

from dataclasses import dataclass

from pipeline.text.spans import Span
from pipeline.text.words import sentences, tokens


@dataclass(frozen=True, slots=True)
class Passage:
    span: Span
    cuts: tuple[int, ...] = ()
    """Edges that fall inside a sentence. A quote that touches one may be half of a mention."""


def passages(text: str, size: int) -> list[Passage]:
    """Passages of about `size` bytes at most. Each repeats the end of the one before it.

    Bytes of UTF-8 follow a model's tokens across scripts far better than characters do.
    """
    limit = max(2, size * len(text) // max(1, len(text.encode())))
    whole = sentences(text)
    edges = {edge for sentence in whole for edge in sentence}
    pieces = [piece for sentence in whole for piece in _pieces(text, sentence, limit)]
    found, first = [], 0
    while first < len(pieces):
        last = first
        while last + 1 < len(pieces) and pieces[last + 1][1] - pieces[first][0] <= limit:
            last += 1
        start, end = pieces[first][0], pieces[last][1]
        if body := text[start:end].strip():
            begin = text.index(body, start)
            span = begin, begin + len(body)
            cuts = (trimmed for edge, trimmed in zip((start, end), span, strict=True) if edge not in edges)
            found.append(Passage(span, tuple(cuts)))
        first = last if first < last < len(pieces) - 1 else last + 1
    return found


def _pieces(text: str, sentence: Span, limit: int) -> list[Span]:
    """A sentence, or its parts if it is so long that a passage could not hold it and its neighbour."""
    start, end = sentence
    if end - start <= limit // 2:
        return [sentence]
    size, edges, previous = max(1, limit // 4), [start], start
    for edge in [token.start for token in tokens(text, sentence)] + [end]:
        if edge - edges[-1] > size and previous > edges[-1]:
            edges.append(previous)
        while edge - edges[-1] > limit // 2:
            edges.append(edges[-1] + size)
        previous = edge
    return list(zip(edges, [*edges[1:], end], strict=True))
