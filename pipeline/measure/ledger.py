"""The ledger: what each layer was offered, what it said, what that changed, and what it cost."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.config import MENU_LINES
from pipeline.layers.refusal import Condition, Rule
from pipeline.measure.census import Census, Count, Share
from pipeline.measure.dial import RIGHT, population
from pipeline.measure.row_tags import REPLAYED
from pipeline.measure.tags import Layer, LayerEvent, Tag, TagFamily, shipped_by
from pipeline.readers import sample

_VOTES = frozenset({Condition.MAJORITY, Condition.UNANIMOUS})
CONDITIONS: dict[Layer, frozenset[Condition]] = {
    Layer.CHECK: frozenset({Condition.CORROBORATED, Condition.ACCEPT_STRICT, Condition.ACCEPT_LENIENT}),
    Layer.CORRECTION: frozenset(),
    Layer.VOTING: _VOTES,
    Layer.JUDGE: frozenset({Condition.JUDGE}),
    Layer.REFUSAL: frozenset(Condition),
    Layer.PERSON: frozenset(),
    Layer.PAID: _VOTES | {Condition.JUDGE},
}
"""The shipping conditions that go when a layer does."""


@dataclass(frozen=True, slots=True)
class LayerCost:
    """Of model calls, or of a person's decisions, which have no tokens."""

    calls: int
    failed: int
    tokens: int | None
    seconds: float | None
    p95: float | None


@dataclass(frozen=True, slots=True)
class Separation:
    """How often the answers that a layer passed were right, against the others that it judged."""

    passed: Share
    others: Share
    ratio: float | None


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    layer: Layer
    offered: Count
    judged: Count
    failed: Count
    could_not_run: Count
    right_to_wrong: Count | None
    wrong_to_right: Count | None
    separation: Separation | None


@dataclass(frozen=True, slots=True)
class Replay:
    """An ablation: what would ship without one layer, and without the conditions that read its verdicts."""

    removed: Layer | None
    rule: str
    shipped: Count
    newly_shipped: Count
    newly_held: Count
    errors_shipped: Count | None
    coverage: Share
    accuracy: Share | None
    yield_: Share | None
    recall: Share | None


@dataclass(frozen=True, slots=True)
class Position:
    line: int
    """From 1. Line 0 is "none of these", or for gold, not on the menu."""
    picks: Count
    picks_on_gold: Count | None
    gold: Count | None
    """Of the model's picks on gold's exact spans, `gold` counts those whose right answer was on this line."""


@dataclass(frozen=True, slots=True)
class Ledger:
    entries: list[LedgerEntry]
    replays: list[Replay]
    positions: list[Position]
    majority_would_break: Count | None
    majority_would_mend: Count | None
    costs: Mapping[str, LayerCost]
    """By the purpose of the calls, and `person`."""


def ledger(census: Census, rule: Rule, costs: Mapping[str, LayerCost]) -> Ledger:
    lines = (*range(1, MENU_LINES + 1), 0) if census.count(Tag.MODEL_PICK).value else ()
    voted = bool(census.count(Tag.SCORED, Layer.VOTING.tag(LayerEvent.JUDGED)).value)
    return Ledger(
        entries=[entry(census, layer, rule) for layer in Layer if layer is not Layer.PAID],
        replays=[replay(census, rule, layer) for layer in (None, *Layer)],
        positions=[_position(census, line) for line in lines],
        majority_would_break=census.scored(Layer.VOTING.tag(LayerEvent.WOULD_BREAK)) if voted else None,
        majority_would_mend=census.scored(Layer.VOTING.tag(LayerEvent.WOULD_MEND)) if voted else None,
        costs=costs,
    )


def entry(census: Census, layer: Layer, rule: Rule) -> LedgerEntry:
    ships = shipped_by(rule)
    terms = {event: layer.tag(event) for event in LayerEvent}
    if layer is Layer.REFUSAL:
        terms |= dict.fromkeys((LayerEvent.OFFERED, LayerEvent.JUDGED), Tag.RECORD)
        terms |= {
            LayerEvent.PASSED: ships,
            LayerEvent.FAILED: f"{Tag.RECORD} -{ships}",
            LayerEvent.RIGHT: RIGHT,
        }
    # Where the truth is people's own decisions, it cannot say how good they are.
    basis = Tag.INDEPENDENT if layer is Layer.PERSON else Tag.SCORED
    known = bool(census.count(basis).value)
    passed = census.share(terms[LayerEvent.RIGHT], basis, terms[LayerEvent.PASSED])
    others = census.share(
        terms[LayerEvent.RIGHT], basis, terms[LayerEvent.JUDGED], f"-{terms[LayerEvent.PASSED]}"
    )
    ratio = passed.value / others.value if passed.value is not None and others.value else None
    held = census.count(Tag.RECORD, f"-{ships}")
    measured = bool(census.count(basis, terms[LayerEvent.JUDGED]).value)
    return LedgerEntry(
        layer=layer,
        offered=held if layer is Layer.PERSON else census.count(terms[LayerEvent.OFFERED]),
        judged=census.count(terms[LayerEvent.JUDGED]),
        failed=census.count(terms[LayerEvent.FAILED]),
        could_not_run=census.count(terms[LayerEvent.COULD_NOT_RUN]),
        right_to_wrong=census.count(basis, terms[LayerEvent.BROKE]) if measured else None,
        wrong_to_right=census.count(basis, terms[LayerEvent.MENDED]) if measured else None,
        separation=Separation(passed, others, ratio) if known and layer is not Layer.CORRECTION else None,
    )


def replay(census: Census, rule: Rule, removed: Layer | None) -> Replay:
    rest = Rule.of(rule.conditions - CONDITIONS[removed]) if removed else rule
    before, ships, right = shipped_by(rule), shipped_by(rest), RIGHT
    if removed in REPLAYED:
        ships, right = (
            ",".join(map(removed.without, sorted(rest.conditions))),
            removed.without(LayerEvent.RIGHT),
        )
    records, known = population(census), census.has_scores
    if removed in (Layer.VOTING, Layer.PAID):
        # With no samples, what only they found would not be a record.
        records = (*records, f"-{TagFamily.ONLY(sample.READER.name)}")
    return Replay(
        removed=removed,
        rule=str(rest),
        shipped=census.count(*records, ships),
        newly_shipped=census.count(*records, ships, f"-{before}"),
        newly_held=census.count(*records, before, f"-{ships}"),
        errors_shipped=census.scored(ships, f"-{right}"),
        coverage=census.share(ships, *records),
        accuracy=census.share(right, *records, ships) if known else None,
        yield_=census.share(f"{ships} {right}", *records) if known else None,
        recall=census.share(f"{ships} {right}", Tag.GOLD) if known else None,
    )


def _position(census: Census, line: int) -> Position:
    picked = TagFamily.LINE(line)
    return Position(
        line, census.count(picked), census.scored(Tag.FOUND, picked), census.scored(TagFamily.GOLD_LINE(line))
    )
