"""Plain words for a report's tags."""

from collections.abc import Iterator

from pipeline.config import MENU_LINES
from pipeline.layers.refusal import Condition
from pipeline.measure.agreement import GROUP, Agreement
from pipeline.measure.matching import Kind
from pipeline.measure.observing import REPLAYED
from pipeline.measure.tags import ANY_SIGNAL, Event, Family, Layer, Loss, Signal, Tag
from pipeline.readers.registry import READERS
from pipeline.records import AnswerKind
from pipeline.voters.registry import VOTERS
from reviewapp.coding.shipping import NAMES

KINDS = {
    Kind.RIGHT: "Right",
    Kind.WRONG_CODE: "Right span, wrong code",
    Kind.BOUNDARY_OFF: "Right code, boundary off",
    Kind.NEITHER: "Neither",
}
LOSSES = {
    Loss.UNTOUCHED: "Untouched by any reader",
    Loss.BOUNDARY: "Found with another boundary",
    Loss.MENU: "Right concept not on the menu",
    Loss.PICK: "On the menu, but not picked",
}
SIGNALS = {
    Signal.SPLIT_VOTE: "Split votes",
    Signal.NOT_ON_MENU: "Not on this menu",
    Signal.REPEAT: "Repeats differ",
    Signal.OVERRULED: "Overruled",
}
FAILURES = {
    Layer.CHECK: "rejected",
    Layer.CORRECTION: "not cleared",
    Layer.VOTING: "not backed",
    Layer.JUDGE: "not called right",
    Layer.REFUSAL: "held",
    Layer.PERSON: "overruled",
}
NO_CODE = {
    AnswerKind.CONCEPT: "",
    AnswerKind.NONE_ON_MENU: "None on the menu",
    AnswerKind.NO_CONCEPT: "No concept",
    AnswerKind.NO_ANSWER: "No answer",
}
_EVENTS = {
    Event.OFFERED: "offered",
    Event.JUDGED: "judged",
    Event.PASSED: "passed",
    Event.FAILED: "failed",
    Event.COULD_NOT_RUN: "could not run",
    Event.RIGHT: "saw a right answer",
    Event.BROKE: "changed right to wrong",
    Event.MENDED: "changed wrong to right",
    Event.WOULD_BREAK: "the majority would change right to wrong",
    Event.WOULD_MEND: "the majority would change wrong to right",
}
_LINES = range(1, MENU_LINES + 1)

_PHRASES: dict[str, str] = {
    Tag.RECORD: "Records",
    Tag.SCORED: "In scored documents",
    Tag.INDEPENDENT: "Scored against gold",
    Tag.GOLD: "Gold mentions",
    Tag.FOUND: "On a gold mention's exact span",
    Tag.ON_MENU: "Right concept on the menu",
    Tag.MODEL_PICK: "Picked by the model",
    Tag.STALE: "A verdict belongs to another answer",
    GROUP: "Mentions across three cold runs",
    ANY_SIGNAL: "Any disagreement",
    Family.LINE(0): "The model picked no line",
    Family.GOLD_LINE(0): "Gold was on no line",
    **{Family.IS(kind): label for kind, label in KINDS.items()},
    **{Family.LOST(loss): label for loss, label in LOSSES.items()},
    **{Family.TODO(signal): label for signal, label in SIGNALS.items()},
    **{Family.REPEAT(each): each.label for each in Agreement},
    **{Family.MET(each): f"Ships under “{NAMES[each]}”" for each in Condition},
    **{Family.LINE(n): f"The model picked line {n}" for n in _LINES},
    **{Family.GOLD_LINE(n): f"Gold was on line {n}" for n in _LINES},
    **{layer.tag(event): f"{layer.label}: {words}" for layer in Layer for event, words in _EVENTS.items()},
    **{layer.without(Event.RIGHT): f"Right without {layer.label.lower()}" for layer in REPLAYED},
    **{
        layer.without(each): f"Ships under “{NAMES[each]}” without {layer.label.lower()}"
        for layer in REPLAYED
        for each in Condition
    },
}


def phrase(tag: str) -> str:
    """A tag that no report has is a KeyError."""
    return _PHRASES.get(tag) or dict(_of_components())[tag]


def _of_components() -> Iterator[tuple[str, str]]:
    for reader in READERS:
        yield Family.READER(reader.name), f"Found by: {reader.label.lower()}"
        yield Family.ONLY(reader.name), f"Found only by: {reader.label.lower()}"
    for voter in VOTERS:
        yield Family.VOTER(voter.name), f"Voted on by: {voter.label.lower()}"
        yield Family.BACKED_BY(voter.name), f"The pick is backed by: {voter.label.lower()}"


def described(where: str) -> list[str]:
    """A selection, term by term."""
    return [
        ("Not: " if term.startswith("-") else "")
        + " and ".join(phrase(tag) for tag in term.removeprefix("-").split(","))
        for term in where.split()
    ]
