"""The words around a mention, with the breaks between them: sentences, lines, bullets and paragraphs."""

from dataclasses import dataclass

import regex

from pipeline.attribute import Side
from pipeline.text.cues import CueList, Reach, key_of
from pipeline.text.spans import Span
from pipeline.text.words import Token, tokens

# No token has these keys, since "<" is a token by itself.
MENTION, DASH = "<mention>", "<dash>"
SENTENCE, LINE, BULLET, PARAGRAPH = "<sentence>", "<line>", "<bullet>", "<paragraph>"
LINE_BREAKS = frozenset({LINE, BULLET, PARAGRAPH})
BREAKS = LINE_BREAKS | {SENTENCE, "?", ";"}
FIELD_MARKS = frozenset({":", "?", "=", "(", "[", "|", DASH})
"""What may stand between a form's label and its value."""

_BEFORE, _BEFORE_UNDER_HEADING, _BEFORE_LABEL, _AFTER = 500, 1200, 160, 160
"""How many characters are read."""
_WRAPS_FROM = 40
"""A shorter line was ended on purpose."""
_LONGEST_CUE = 5
"""In words."""
_ENDS = frozenset("!\u3002")
_DASHES = frozenset({"-", "\u2014"})
_CLOSING = {")": "(", "]": "["}
_BULLET = regex.compile(r"(?:[-*+\u2022\u2013\u00b7\u25aa\u25e6]|\(?\d{1,2}[.)](?!\d)|\(?[a-z]\))\h*")
_LABEL = regex.compile(r"\w[\w /'-]{0,30}:(?!\d)")
_CLEAR_END = r"(?<=\p{Ll}{5})[.!]\s"
_LAST_END, _NEXT_END = regex.compile(f"(?r){_CLEAR_END}"), regex.compile(_CLEAR_END)
_LAST_PARAGRAPH = regex.compile(r"(?r)(?<=[.!]\h*\r?)\n\h*\r?\n")
_LAST_LABEL = regex.compile(r"(?r):\s")
_SPACE = regex.compile(r"\s")


@dataclass(frozen=True, slots=True)
class Layout:
    keys: list[str]
    spans: list[Span]
    at: int
    """The position of the mention, which is one key however many words it has."""


def layout_around(text: str, span: Span, cues: CueList) -> Layout:
    """Only a window of the text is read, so a long document costs no more a mention than a short one."""
    start, end = _window(text, span)
    found = [*tokens(text, (start, span[0])), Token(*span, MENTION, True), *tokens(text, (span[1], end))]
    placed: list[tuple[str, Span]] = []
    line_start = reached = resume = start
    for number, token in enumerate(found):
        if "\n" in (gap := text[reached : token.start]):
            bullet = _BULLET.match(text, token.start) if token.key != MENTION else None
            resume = bullet.end() if bullet else resume
            kind = PARAGRAPH if gap.count("\n") > 1 else BULLET if bullet else LINE
            if kind != LINE or not _wraps(text, token, placed, reached - line_start, cues):
                placed.append((kind, (reached, token.start)))
            if bullet and kind == PARAGRAPH:
                placed.append((BULLET, bullet.span()))
            line_start = token.start
        elif "\t" in gap and placed and placed[-1][0] not in FIELD_MARKS:
            placed.append((DASH, (reached, token.start)))
        reached = token.end
        if (token.start >= resume or token.key == MENTION) and (key := _key(text, found, number, cues)):
            placed.append((key, (token.start, token.end)))
    placed = _without_asides(placed)
    keys = [key for key, _ in placed]
    return Layout(keys, [place for _, place in placed], keys.index(MENTION))


def layout_of(quote: str, cues: CueList) -> Layout:
    """Of a mention's own words."""
    whole = layout_around(quote, (0, 0), cues)
    return Layout(whole.keys[1:], whole.spans[1:], 0)


def _window(text: str, span: Span) -> Span:
    start, end = max(0, span[0] - _BEFORE_UNDER_HEADING), min(len(text), span[1] + _AFTER)
    if paragraph := _LAST_PARAGRAPH.search(text, start, span[0]):
        start = paragraph.end()
    # The nearest heading hides those before it. The words that lead up to it may hold a cue.
    if label := _LAST_LABEL.search(text, start, span[0]):
        line = text.rfind("\n", start, label.start()) + 1
        if not _BULLET.match(text[max(line, start) : label.start()].lstrip()):
            start = max(start, label.start() - _BEFORE_LABEL)
    if not any(text.find(mark, start, span[0]) >= 0 for mark in ":\n"):
        start = max(start, span[0] - _BEFORE)
        start = last.end() if (last := _LAST_END.search(text, start, span[0])) else start
    # Half a word may look like a cue: "piano" ends in one.
    if start and text[start - 1].isalnum() and (space := _SPACE.search(text, start, span[0])):
        start = space.end()
    return start, following.end() if (following := _NEXT_END.search(text, span[1], end)) else end


def _key(text: str, found: list[Token], number: int, cues: CueList) -> str:
    """Empty for a mark that parts nothing: a hyphen, a decimal point, or the dot of an abbreviation."""
    token = found[number]
    if token.is_word:
        return key_of(token.key)
    before, after = text[token.start - 1 : token.start], text[token.end : token.end + 1]
    if token.key in _DASHES:
        return DASH if token.key != "-" or not (before.strip() and after.strip()) else ""
    if token.key in (".", ":", ",") and before.isdigit() and after.isdigit():
        return ""
    if token.key == ".":
        return "" if _abbreviates(text, found, number, cues) else SENTENCE
    return SENTENCE if token.key in _ENDS or token.key == "..." else token.key


def _abbreviates(text: str, found: list[Token], dot: int, cues: CueList) -> bool:
    word = found[dot - 1].key if dot else ""
    if len(word) != 1 or not word.isalpha():
        return word in cues.abbreviations
    # "C. difficile" and "Z. n. Infarkt" go on, but "hepatitis B. Fever" does not.
    following = found[dot + 1 : dot + 2]
    in_a_row = dot > 2 and found[dot - 2].key == "." and len(found[dot - 3].key) == 1
    return in_a_row or any(text[each.start].islower() or len(each.key) == 1 for each in following)


def _wraps(text: str, first: Token, placed: list[tuple[str, Span]], width: int, cues: CueList) -> bool:
    """Whether the line that opens with `first` goes on with the sentence of the line before it."""
    ending = ["", "", *(key for key, _ in placed[-_LONGEST_CUE:])]
    mark, last = ending[-2:]
    if last in BREAKS or last == ":" or _LABEL.match(text, first.start):
        return False
    opening = text[first.start : first.start + 2]
    rules = (rule for match in cues.matches(ending) if match.end == len(ending) for rule in match.rules)
    reaches = {rule.reach for rule in rules if rule.side is Side.BEFORE}
    if Reach.ANSWER in reaches:
        return not opening.istitle() and (mark not in FIELD_MARKS or width >= _WRAPS_FROM)
    if last in cues.never_last or Reach.LIST in reaches:
        return True
    goes_on = width >= _WRAPS_FROM or last in cues.fillers or first.key in cues.never_first
    return goes_on and not opening.istitle()


def _without_asides(placed: list[tuple[str, Span]]) -> list[tuple[str, Span]]:
    """Brackets that close before the mention neither hold a cue for it nor end a scope."""
    kept: list[tuple[str, Span]] = []
    opened: dict[str, int] = {}
    for number, (key, place) in enumerate(placed):
        if key == MENTION:
            return kept + placed[number:]
        if (since := opened.pop(_CLOSING.get(key, ""), None)) is not None:
            del kept[since:]
            continue
        if key in LINE_BREAKS:
            opened.clear()
        elif key in _CLOSING.values():
            opened[key] = len(kept)
        kept.append((key, place))
    return kept
