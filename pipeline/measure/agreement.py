"""The noise floor: how far repeats of one configuration agree, mention by mention."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pipeline.measure.census import Census, Share
from pipeline.measure.tags import Family
from pipeline.readers.merge import pair
from pipeline.records import AnswerKind, Mention

REPEATS = 3
GROUP = Family.REPEAT("any")


class Agreement(StrEnum):
    ALL_AGREE = "all_agree"
    SAME_SPAN = "same_span"
    SAME_CODE = "same_code"
    BOTH_DIFFER = "both_differ"
    TWO_RUNS = "two_runs"
    ONE_RUN = "one_run"

    @property
    def label(self) -> str:
        return {
            Agreement.ALL_AGREE: "All three agree on span and code",
            Agreement.SAME_SPAN: "Same span, different code",
            Agreement.SAME_CODE: "Same code, different span",
            Agreement.BOTH_DIFFER: "Span and code both differ",
            Agreement.TWO_RUNS: "Found by only two runs",
            Agreement.ONE_RUN: "Found by only one run",
        }[self]


@dataclass(frozen=True, slots=True)
class Sighting:
    """One run's record of a mention. `id` is the caller's own."""

    id: int
    mention: Mention
    kind: AnswerKind
    code: str


Group = list[Sighting | None]


@dataclass(frozen=True, slots=True)
class NoiseFloor:
    f1: dict[int, float | None]
    """By the number of the run."""
    spread: float | None
    agreement: dict[Agreement, Share]


def groups(runs: Sequence[Sequence[Sighting]]) -> list[Group]:
    """One document's mentions, matched one to one across the runs by overlap."""
    found: list[Group] = []
    for at, sightings in enumerate(runs):
        free = dict(enumerate(sightings))
        for group in found:
            group.append(None)
        # A mention may overlap a group's sighting in any one of the earlier runs.
        for earlier in range(at):
            waiting = [(group, seen) for group in found if group[at] is None and (seen := group[earlier])]
            places = list(free)
            pairs = pair([seen.mention for _, seen in waiting], [free[place].mention for place in places])
            for a, b in pairs.items():
                waiting[a][0][at] = free.pop(places[b])
        found += [[*[None] * at, sighting] for sighting in free.values()]
    return found


def agreement_of(group: Group) -> Agreement:
    seen = [sighting for sighting in group if sighting]
    if len(seen) < len(group):
        return Agreement.ONE_RUN if len(seen) == 1 else Agreement.TWO_RUNS
    same_code = len({(each.kind, each.code) for each in seen}) == 1
    if len({each.mention.segments for each in seen}) == 1:
        return Agreement.ALL_AGREE if same_code else Agreement.SAME_SPAN
    return Agreement.SAME_CODE if same_code else Agreement.BOTH_DIFFER


def noise_floor(census: Census, f1: dict[int, float | None]) -> NoiseFloor | None:
    if not f1:
        return None
    known = [value for value in f1.values() if value is not None]
    spread = max(known) - min(known) if len(known) == len(f1) else None
    return NoiseFloor(f1, spread, {each: census.share(Family.REPEAT(each), GROUP) for each in Agreement})
