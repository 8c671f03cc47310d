"""Abbreviations that a document defines for itself, as in "Wilson disease (WD)" or "WD (Wilson disease)".

The letters are aligned from the right, after Schwartz and Hearst (2003).
"""

from collections.abc import Mapping

import regex

from pipeline.text.spans import Span
from pipeline.text.words import words

_BRACKETED = regex.compile(
    r"[(\[]\s*(?:the )?[\"\u201c]?(?P<short>[\p{L}\p{N}][\p{L}\p{N}\-/]{1,9}(?: [\p{Lu}\p{N}]{1,3})?)"
    r"[\"\u201d]?\s*[)\];,]"
)
_SHORT_FIRST = regex.compile(
    r"\b(?P<short>\p{Lu}[\p{Lu}\p{N}]{1,7}s?) ?[(\[](?:an? |the )?(?P<long>[^()\[\]\n]{5,100})[)\]]"
)
_PLURAL = regex.compile(r"(?<=\p{Lu})s$")
_CLAUSE_BREAK = regex.compile(r"(?r)[.;:!?]\s|[()\[\]\n]")
_REACH = 150

Definitions = Mapping[str, Span]
"""Each short form, in the singular, with the place of its long form."""


def definitions(text: str) -> dict[str, Span]:
    found: dict[str, Span] = {}
    for match in _BRACKETED.finditer(text):
        short = _PLURAL.sub("", match["short"])
        if (
            short not in found
            and any(map(str.isupper, short))
            and (span := _long_form(text, match.start(), short))
        ):
            found[short] = span
    for match in _SHORT_FIRST.finditer(text):
        short, span = _PLURAL.sub("", match["short"]), match.span("long")
        if short not in found and _long_form(text, span[1], short) == span:
            found[short] = span
    return found


def occurrences(text: str, short: str) -> list[Span]:
    return [match.span() for match in regex.finditer(_alone(short), text)]


def expand(quote: str, text: str, defined: Definitions) -> str:
    """The quote with its short forms written out, or "" if it has none."""
    expanded = quote
    # Latest first, since a long form may itself use an earlier short form.
    for short, (start, end) in reversed(list(defined.items())):
        if short in expanded:
            expanded = regex.sub(rf"(?<=\S)\s*\(\s*{regex.escape(short)}s?\s*\)", "", expanded)
            expanded = regex.sub(_alone(short), text[start:end].replace("\\", r"\\"), expanded)
    return expanded if expanded != quote else ""


def _alone(short: str) -> str:
    return rf"(?<![\p{{L}}\p{{N}}]){regex.escape(short)}s?(?![\p{{L}}\p{{N}}])"


def _long_form(text: str, bracket: int, short: str) -> Span | None:
    floor = max(0, bracket - _REACH)
    if clause_break := _CLAUSE_BREAK.search(text, floor, bracket):
        floor = clause_break.end()
    letters = [letter for letter in short.casefold() if letter.isalnum()]
    before = words(text, (floor, bracket))[-min(len(letters) + 5, 2 * len(letters)) :]
    if not before:
        return None
    end = before[-1].end
    # Initials may come in another order, as when "myotonic dystrophy" is DM.
    last = before[-len(letters) :]
    if sorted(word.key[0] for word in last) == sorted(letters):
        return last[0].start, end
    for first in reversed(before):
        rest = iter(text[first.start + 1 : end].casefold())
        if first.key[0] == letters[0] and all(letter in rest for letter in letters[1:]):
            return (first.start, end) if end - first.start > len(short) + 1 else None
    return None
