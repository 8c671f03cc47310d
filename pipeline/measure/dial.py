"""The dial: every shipping rule over the same records, and how the verdicts behind them nest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from pipeline.layers.refusal import BUILT_IN, Condition, Rule
from pipeline.measure.census import Census, Count, Share
from pipeline.measure.counts import MatchCounts
from pipeline.measure.matching import Kind
from pipeline.measure.tags import Tag, TagFamily, shipped_by

_CONJUNCTIONS = ("accept_strict+judge", "majority+judge")
_RULES = (*(Rule.of([condition]) for condition in Condition), *map(Rule.parse, _CONJUNCTIONS))
_NESTED = (Condition.ACCEPT_STRICT, Condition.MAJORITY, Condition.JUDGE)
RIGHT = TagFamily.IS(Kind.RIGHT)


@dataclass(frozen=True, slots=True)
class RuleOutcome:
    """What a rule does with the scored records, or with all records if none is scored."""

    shipped: Count
    held: Count
    kinds: dict[Kind, Count] | None
    """The shipped records."""
    coverage: Share
    accuracy: Share | None
    yield_: Share | None
    recall: Share | None
    f1: float | None
    errors_shipped: Count | None
    right_held: Count | None
    held_in_run: Count
    """Scored or not."""
    review_seconds: float | None
    """For everything that the run would hold."""


@dataclass(frozen=True, slots=True)
class Setting:
    rule: str
    current: bool
    outcome: RuleOutcome | None
    unavailable: str = ""
    """Why there is no outcome: the verdicts that the rule reads were not run."""


@dataclass(frozen=True, slots=True)
class NestingCell:
    """The records that meet exactly these of the nested conditions."""

    met: dict[Condition, bool]
    records: Count
    accuracy: Share | None


@dataclass(frozen=True, slots=True)
class Nesting:
    cells: list[NestingCell]
    within: dict[Condition, dict[Condition, Share]]
    """Of what the first condition ships, the share that the second ships too."""


def dial(
    census: Census, current: Rule, unavailable: Mapping[Condition, str], pace: float | None
) -> list[Setting]:
    """`pace` is the seconds that a person takes over a record."""
    settings = []
    for rule in dict.fromkeys((*_RULES, current)):
        reason = next((unavailable[each] for each in sorted(rule.conditions) if each in unavailable), "")
        always_listed = len(rule.conditions) == 1 and rule.conditions.isdisjoint(BUILT_IN.values())
        if not reason or always_listed or rule == current:
            figures = None if reason else outcome(census, rule, pace)
            settings.append(Setting(str(rule), rule == current, figures, reason))
    return settings


def outcome(census: Census, rule: Rule, pace: float | None = None) -> RuleOutcome:
    ships, records, known = shipped_by(rule), population(census), census.has_scores
    shipped, held_in_run = census.count(*records, ships), census.count(Tag.RECORD, f"-{ships}")
    right = census.count(*records, ships, RIGHT)
    tally = MatchCounts(right.value, shipped.value, census.count(Tag.GOLD).value)
    return RuleOutcome(
        shipped=shipped,
        held=census.count(*records, f"-{ships}"),
        kinds={kind: census.count(*records, ships, TagFamily.IS(kind)) for kind in Kind} if known else None,
        coverage=census.share(ships, *records),
        accuracy=census.share(RIGHT, *records, ships) if known else None,
        yield_=census.share(f"{ships} {RIGHT}", *records) if known else None,
        recall=census.share(f"{ships} {RIGHT}", Tag.GOLD) if known else None,
        f1=tally.f1 if known else None,
        errors_shipped=census.scored(ships, f"-{RIGHT}"),
        right_held=census.scored(f"-{ships}", RIGHT),
        held_in_run=held_in_run,
        review_seconds=None if pace is None else pace * held_in_run.value,
    )


def nesting(census: Census, unavailable: Mapping[Condition, str]) -> Nesting:
    records = population(census)
    nested = [each for each in _NESTED if each not in unavailable]
    cells = []
    for answers in product((True, False), repeat=len(nested)):
        met = dict(zip(nested, answers, strict=True))
        terms = (*records, *(("" if yes else "-") + TagFamily.MET(each) for each, yes in met.items()))
        accuracy = census.share(RIGHT, *terms) if census.has_scores else None
        cells.append(NestingCell(met, census.count(*terms), accuracy))
    usable: list[Condition] = [each for each in Condition if each not in (*unavailable, Condition.EVERYTHING)]
    within = {
        a: {b: census.share(TagFamily.MET(b), *records, TagFamily.MET(a)) for b in usable} for a in usable
    }
    return Nesting(cells, within)


def population(census: Census) -> Sequence[str]:
    return (Tag.RECORD, Tag.SCORED) if census.has_scores else (Tag.RECORD,)
