"""The noise floor: how far repeats of one configuration agree, mention by mention."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pipeline.measure.census import Census, Share
from pipeline.measure.tags import TagFamily
from pipeline.readers.merge import pair
from pipeline.records import AnswerKind, Mention

REPEATS = 3
GROUP = TagFamily.REPEAT("any")


class RepeatAgreement(StrEnum):
    ALL_AGREE = "all_agree"
    SAME_SPAN = "same_span"
    SAME_CODE = "same_code"
    BOTH_DIFFER = "both_differ"
    TWO_RUNS = "two_runs"
    ONE_RUN = "one_run"

    @property
    def label(self) -> str:
        return {
            RepeatAgreement.ALL_AGREE: "All three agree on span and code",
            RepeatAgreement.SAME_SPAN: "Same span, different code",
            RepeatAgreement.SAME_CODE: "Same code, different span",
            RepeatAgreement.BOTH_DIFFER: "Span and code both differ",
            RepeatAgreement.TWO_RUNS: "Found by only two runs",
            RepeatAgreement.ONE_RUN: "Found by only one run",
        }[self]


@dataclass(frozen=True, slots=True)
class RepeatRecord:
    """One run's record of a mention. `id` is the caller's own."""

    id: int
    mention: Mention
    kind: AnswerKind
    code: str


Group = list[RepeatRecord | None]


@dataclass(frozen=True, slots=True)
class NoiseFloor:
    f1: dict[int, float | None]
    """By the number of the run."""
    spread: float | None
    agreement: dict[RepeatAgreement, Share]


def groups(runs: Sequence[Sequence[RepeatRecord]]) -> list[Group]:
    """One document's mentions, matched one to one across the runs by overlap."""
    found: list[Group] = []
    for at, records in enumerate(runs):
        free = dict(enumerate(records))
        for group in found:
            group.append(None)
        # A mention may overlap a group's record in any one of the earlier runs.
        for earlier in range(at):
            waiting = [(group, seen) for group in found if group[at] is None and (seen := group[earlier])]
            places = list(free)
            pairs = pair([seen.mention for _, seen in waiting], [free[place].mention for place in places])
            for a, b in pairs.items():
                waiting[a][0][at] = free.pop(places[b])
        found += [[*[None] * at, record] for record in free.values()]
    return found


def agreement_of(group: Group) -> RepeatAgreement:
    seen = [record for record in group if record]
    if len(seen) < len(group):
        return RepeatAgreement.ONE_RUN if len(seen) == 1 else RepeatAgreement.TWO_RUNS
    same_code = len({(each.kind, each.code) for each in seen}) == 1
    if len({each.mention.segments for each in seen}) == 1:
        return RepeatAgreement.ALL_AGREE if same_code else RepeatAgreement.SAME_SPAN
    return RepeatAgreement.SAME_CODE if same_code else RepeatAgreement.BOTH_DIFFER


def noise_floor(census: Census, f1: dict[int, float | None]) -> NoiseFloor | None:
    if not f1:
        return None
    known = [value for value in f1.values() if value is not None]
    spread = max(known) - min(known) if len(known) == len(f1) else None
    return NoiseFloor(
        f1, spread, {each: census.share(TagFamily.REPEAT(each), GROUP) for each in RepeatAgreement}
    )
