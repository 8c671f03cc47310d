"""Whether a cue reaches a mention across the words between the two."""

from collections.abc import Sequence
from itertools import dropwhile, groupby, pairwise, takewhile

from pipeline.text.cues import CueList, Reach
from pipeline.text.layout import DASH

_LONGEST_ITEM, _LONGEST_ITEM_BEFORE_CUE = 8, 4
_LONG_SERIES, _LONGEST_TAIL = 3, 2
_OPENERS = (":", DASH)


def reaches_forward(reach: Reach, gap: Sequence[str], rest: Sequence[str], cues: CueList) -> bool:
    """`gap` has the keys from the cue to the mention, and `rest` those of the clause after it."""
    if marks := [at for at, key in enumerate(gap) if key == ":" or (key == DASH and reach != Reach.CLAUSE)]:
        if reach is Reach.NEXT or not leads_in(gap[: marks[-1]], cues):
            return False
        gap = gap[marks[-1] + 1 :]
    if reach is Reach.CLAUSE:
        return True
    gap = list(dropwhile(cues.fillers.__contains__, _without_marks(gap, cues)))
    if not gap:
        return True
    items = _items(gap, cues)
    if gap[0] in cues.separators or not cues.verbs.isdisjoint(gap) or max(map(len, items)) > _LONGEST_ITEM:
        return False
    if not cues.asides.isdisjoint(takewhile(lambda key: key != ",", reversed(gap))):
        return False
    own = [] if gap[-1] in cues.separators else items[-1]
    if not _is_governed(own, cues):
        return False
    if len(own) == len(gap):
        return reach is Reach.LIST
    rest = list(takewhile(lambda key: key not in _OPENERS, rest))
    offers_a_choice = _joined_by_or(gap[: len(gap) - len(own)], rest, cues)
    if reach is Reach.NEXT:
        # "Not tired or dizzy" is a list. "Did not stop the nausea or dizziness" is another verb's.
        return offers_a_choice and len(items[0]) == 1
    return offers_a_choice or (cues.asides.isdisjoint(gap) and _is_bare_item(gap, own, rest, cues))


def reaches_back(reach: Reach, gap: Sequence[str], opening: Sequence[str], cues: CueList) -> bool:
    """`gap` has the keys from the mention to the cue, and `opening` those of the clause before it."""
    if reach is Reach.CLAUSE:
        return "," not in gap[:-1] or not (cues.ands | cues.ors).isdisjoint(gap)
    has_verb = not cues.verbs.isdisjoint(gap)
    words = reversed(_without_marks(gap, cues))
    gap = list(dropwhile(lambda key: key in cues.fillers or key in cues.verbs, words))[::-1]
    if not gap or reach is Reach.NEXT:
        return not gap
    if gap[-1] in cues.separators or not (cues.verbs | cues.prepositions | cues.asides).isdisjoint(gap):
        return False
    if max(map(len, _items(gap, cues))) > _LONGEST_ITEM_BEFORE_CUE:
        return False
    if not (separators := [key for key in gap if key in cues.separators]):
        return True
    # "Has a cough and pneumonia was ruled out" is two clauses.
    return separators[-1] != "," and not (has_verb and not cues.verbs.isdisjoint(opening))


def leads_in(gap: Sequence[str], cues: CueList) -> bool:
    """Whether a cue speaks of what follows a colon, as in "Denies:" or "if you have any of these:"."""
    return not cues.lead_ins.isdisjoint(gap) or all(key in cues.fillers or key in _OPENERS for key in gap)


def _without_marks(keys: Sequence[str], cues: CueList) -> list[str]:
    return [key for key in keys if key[0].isalnum() or key in cues.separators]


def _items(keys: Sequence[str], cues: CueList) -> list[list[str]]:
    return [list(item) for parts, item in groupby(keys, cues.separators.__contains__) if not parts]


def _joined_by_or(earlier: Sequence[str], rest: Sequence[str], cues: CueList) -> bool:
    """Whether an "or" stands right before the mention's item, or closes the list after it."""
    if earlier[-1] in cues.ors - {"/"}:
        return True
    listed = list(takewhile(lambda key: key not in cues.verbs, rest))
    closing = next((at for at, key in enumerate(listed) if key in cues.ors - {"/"}), None)
    if closing is None:
        return earlier[-1] == "/"
    return all(len(item) <= _LONGEST_ITEM for item in _items(listed[:closing], cues))


def _is_bare_item(gap: Sequence[str], own: Sequence[str], rest: Sequence[str], cues: CueList) -> bool:
    """In "no rash, itching is worse" and "no rash and a bad cough", a new statement begins."""
    is_series = len(items := _items(gap, cues)) - bool(own) > 1
    # A pair is over once its "or" has been said: "no fever or chills, cough".
    if not (cues.ors - {"/"}).isdisjoint(takewhile(lambda key: key != ",", gap)) and "," in gap:
        return False
    if any(item[0] in cues.affirming for item in [*items[1:_LONG_SERIES], *([own] if own else [])]):
        return False
    tail = list(takewhile(lambda key: key not in cues.separators and key not in ("(", "["), rest))
    if not cues.verbs.isdisjoint(tail):
        return False
    after_and, goes_on = gap[len(gap) - len(own) - 1] in cues.ands, len(tail) < len(rest)
    if (after_and and is_series) or (goes_on and len(tail) <= _LONGEST_TAIL and cues.asides.isdisjoint(tail)):
        return True
    added = [key for key in _without_marks(tail, cues) if key not in cues.fillers]
    return not added or (added[0] in cues.prepositions and (after_and or is_series or goes_on))


def _is_governed(own: Sequence[str], cues: CueList) -> bool:
    """Whether the words that open an item leave the mention as its subject matter."""
    # "Nothing in the lungs to suggest" starts afresh at "suggest".
    own = list(takewhile(lambda key: key not in cues.lead_ins, reversed(own)))[::-1]
    # In "no more tablets my headache is back", a sentence has begun without a mark.
    runs_on = any(key in cues.definite and before not in cues.never_last for before, key in pairwise(own))
    return cues.prepositions.isdisjoint(own) and not runs_on
