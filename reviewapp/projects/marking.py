"""A text with its stored mentions, cut up for a page to highlight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pipeline.text.spans import as_segments


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    marked: bool
    denied: bool


@dataclass(frozen=True, slots=True)
class QuotedMention:
    quote: str
    denied: bool
    codes: Sequence[str]
    label: str


@dataclass(frozen=True, slots=True)
class MarkedText:
    pieces: list[Piece]
    mentions: list[QuotedMention]


def marked_text(text: str, mentions: Sequence[Mapping[str, Any]]) -> MarkedText:
    """Mentions that reach past the end are left out, so `text` may be the start of a long document."""
    inside = [mention for mention in mentions if all(end <= len(text) for _, end in mention["spans"])]
    spans = [(start, end, mention["denied"]) for mention in inside for start, end in mention["spans"]]
    edges = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    pieces = []
    for left, right in pairwise(edges):
        denials = [denied for start, end, denied in spans if start <= left < end]
        pieces.append(Piece(text[left:right], bool(denials), bool(denials) and all(denials)))
    return MarkedText(pieces, [_quoted(text, mention) for mention in inside])


def _quoted(text: str, mention: Mapping[str, Any]) -> QuotedMention:
    quote = " … ".join(text[start:end] for start, end in as_segments(mention["spans"]))
    return QuotedMention(quote, mention["denied"], mention.get("codes", ()), mention.get("label", ""))
