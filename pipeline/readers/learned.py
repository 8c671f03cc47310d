"""The learned reader: the tagger's likeliest places, made consistent across the document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from pipeline.context import Context
from pipeline.learning.clues import Clues, clues
from pipeline.learning.learner import Habits
from pipeline.readers.merge import merge
from pipeline.records import Mention, Reader
from pipeline.text.spans import Segments, extent, overlap, quote_of

PROPOSE_ABOVE = 0.35
_NAME_ABOVE = 0.25
_RIVAL_ABOVE = 0.1
_OTHERS_WEIGHT = 0.5
_LONG_WEIGHT = 0.7


@dataclass(frozen=True)
class Tagging:
    mentions: list[Mention]
    chances: Mapping[Segments, float]

    def joined_by(self, others: Sequence[Mention]) -> list[Mention]:
        """The tagger's boundaries stand. A bare match with a name goes if the tagger doubts it."""
        return [
            mention
            for mention in merge(self.mentions, others)
            if mention.readers != {Reader.LEXICON} or self._believes(mention)
        ]

    def rated(self, mention: Mention) -> Mention:
        return replace(mention, confidence=round(self.chances.get(mention.segments, 0.0), 4))

    def _believes(self, mention: Mention) -> bool:
        return self.chances.get(mention.segments, 0.0) > _NAME_ABOVE and not any(
            overlap(mention.segments, own.segments) for own in self.mentions
        )


def read(context: Context) -> Tagging:
    assert context.learner
    found = clues(context.text, context.vocabulary, context.recollection)
    chances = _consistent(found, context.learner.tagger.tag(found))
    habits = context.learner.habits
    return Tagging(_chosen(context.text, chances, habits) if habits.proposes else [], chances)


def _consistent(found: Clues, chances: dict[Segments, float]) -> dict[Segments, float]:
    """The same words are usually the same thing, and a short form is whatever its long form is."""
    repeats: dict[str, list[Segments]] = defaultdict(list)
    for place in chances:
        repeats[quote_of(found.text, place)].append(place)
    blended = {}
    for places in repeats.values():
        usual = fmean(chances[place] for place in places)
        blended |= {
            place: chances[place] + _OTHERS_WEIGHT * max(usual - chances[place], -1) for place in places
        }
    by_end: dict[int, float] = defaultdict(float)
    for place, chance in blended.items():
        by_end[place[-1][1]] += chance
    for short, long in found.short_forms.items():
        use = (found.span(short),)
        own = blended.get(use, 0.0)
        inside = sum(c for p, c in chances.items() if p != use and overlap(p, use) == overlap(use, use))
        blended[use] = own + _LONG_WEIGHT * (min(by_end[found.span(long)[1]], 1) * max(1 - inside, 0) - own)
    return blended


def _chosen(text: str, chances: Mapping[Segments, float], habits: Habits) -> list[Mention]:
    rivals: dict[Segments, list[Segments]] = {}
    at: dict[int, list[Segments]] = defaultdict(list)
    for place in sorted(chances, key=chances.__getitem__, reverse=True):
        if chances[place] < _RIVAL_ABOVE:
            break
        near = (other for position in range(*extent(place)) for other in at.get(position, ()))
        if clash := _clash(place, near, habits.nests and chances[place] > 0.5):
            rivals[clash].append(place)
        elif chances[place] > PROPOSE_ABOVE:
            rivals[place] = []
            for position in range(*extent(place)):
                at[position].append(place)
    return [
        Mention(place, quote_of(text, place), frozenset({Reader.LEARNED}), alternatives=tuple(rivals[place]))
        for place in sorted(rivals)
    ]


def _clash(place: Segments, taken: Iterable[Segments], may_nest: bool) -> Segments | None:
    """A likelier mention that leaves no room for this one."""
    return None if may_nest else next((other for other in taken if overlap(place, other)), None)
