"""English cues that a mention is denied. A denied mention is still coded; the cue is a flag."""

from collections.abc import Callable

import regex

from pipeline.text.spans import Segments, extent, quote_of

_REACH = 120
_CUE = (
    r"\b(?:no|not|never|without|neither|nor|zero|den(?:y|ies|ied)"
    r"|negative for|(?:free|absence) of|\w+n['\u2019]t)"
)
_FILLER = (
    r"(?:an?|any|the|more|further|other|real|really|much|even|at all|been|ha[sd]|have|having|g[eo]t|getting"
    r"|fe(?:el|lt|eling)|(?:experienc|notic|develop|report|show|caus)\w+"
    r"|(?:signs?|evidence|history|trace) of)"
)
_ITEM = r"(?:(?!\b(?:but|and|just|only|though|or|nor)\b)[\w'-]++\s*+){1,3}"
_OPENING = rf"{_CUE}\s+(?:{_FILLER}\s+)*"

_LEADING = regex.compile(_OPENING, regex.I)
_DIRECT = regex.compile(rf"{_OPENING}\Z", regex.I)
_LAST_IN_LIST = regex.compile(rf"{_OPENING}{_ITEM}(?:,\s*{_ITEM})*,?\s*\bn?or\s+(?:{_FILLER}\s+)*\Z", regex.I)
_INSIDE_LIST = regex.compile(rf"{_OPENING}(?:{_ITEM},\s*)+\Z", regex.I)
_LIST_GOES_ON = regex.compile(rf"(?:,\s*{_ITEM})*,?\s*\bn?or\b", regex.I)


def is_denied(text: str, segments: Segments) -> bool:
    start, end = extent(segments)
    before = text[max(0, start - _REACH) : start]
    if _DIRECT.search(before) or _LAST_IN_LIST.search(before):
        return True
    # "No rash, itching or fever" denies the itching; "No rash, itching is worse" does not.
    return bool(_INSIDE_LIST.search(before) and _LIST_GOES_ON.match(text[end : end + _REACH]))


def without_cue(text: str, segments: Segments, is_name: Callable[[str], bool]) -> Segments:
    """A quoted "no nausea" is "nausea", denied. But "no appetite" is a mention as it stands."""
    (start, end), *rest = segments
    cue = _LEADING.match(text, start, end)
    if not cue or is_name(quote_of(text, segments)):
        return segments
    trimmed = ((cue.end(), end), *rest)
    return trimmed if is_name(quote_of(text, trimmed)) else segments
