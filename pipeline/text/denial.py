"""English cues that a mention is denied. A denied mention is still coded; the cue is a flag."""

from collections.abc import Callable

import regex

from pipeline.text.spans import Segments, extent, quote_of

_REACH = 120
_FILLER = (
    r"(?:an?|any|the|more|further|other|real|really|much|even|at all|been|ha[sd]|have|having|g[eo]t|getting"
    r"|fe(?:el|lt|eling)|(?:experienc|notic|develop|report|show|caus)\w+"
    r"|(?:signs?|evidence|history|trace) of)\h+"
)
# No cue reaches across the end of a line: "Allergies: No" says nothing of what follows.
_OF_THINGS = r"\b(?:no|without|neither|nor|zero|den(?:y|ies|ied)|negative for|(?:free|absence) of)\h+"
_OF_VERBS = r"\b(?:not|never|\w+n['\u2019]t)\h+"
_OPENING = rf"(?:{_OF_THINGS}|{_OF_VERBS})(?:{_FILLER})*"
# "Did not have" can deny a list of things; "did not help with" cannot, nor can "no change in".
_LIST_OPENING = rf"(?:{_OF_THINGS}|{_OF_VERBS}{_FILLER})(?:{_FILLER})*"
_BREAKS = "but|and|just|only|though|or|nor|in|on|of|to|for|from|with|by|at|about|after|since|because"
_ITEM = rf"(?:(?!(?:{_BREAKS})\b)[\w'-]++\h*+){{1,3}}"

_LEADING = regex.compile(_OPENING, regex.I)
_DIRECT = regex.compile(rf"{_OPENING}\Z", regex.I)
_LAST_IN_LIST = regex.compile(rf"{_LIST_OPENING}{_ITEM}(?:,\h*{_ITEM})*,?\h*n?or\h+(?:{_FILLER})*\Z", regex.I)
_INSIDE_LIST = regex.compile(rf"{_LIST_OPENING}(?:{_ITEM},\h*)+\Z", regex.I)
_LIST_GOES_ON = regex.compile(rf"(?:,\h*{_ITEM})*,?\h*n?or\b", regex.I)
_COMPARED = regex.compile(
    r"\h+(?:like (?:this|that|it)\b|(?:this|that|so|as) (?:bad|severe|strong))", regex.I
)


def is_denied(text: str, segments: Segments) -> bool:
    start, end = extent(segments)
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    if _COMPARED.match(after):  # Whoever "never had a headache this bad" has one.
        return False
    if _DIRECT.search(before) or _LAST_IN_LIST.search(before):
        return True
    # "No rash, itching or fever" denies the itching; "No rash, itching is worse" does not.
    return bool(_INSIDE_LIST.search(before) and _LIST_GOES_ON.match(after))


def without_cue(text: str, segments: Segments, is_name: Callable[[str], bool]) -> Segments:
    """A quoted "no nausea" is "nausea", denied. But "no appetite" is a mention as it stands."""
    (start, end), *rest = segments
    cue = _LEADING.match(text, start, end)
    if not cue or is_name(quote_of(text, segments)):
        return segments
    trimmed = ((cue.end(), end), *rest)
    return trimmed if is_name(quote_of(text, trimmed)) else segments
