"""A document's live decisions, and what they add up to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from pipeline.text.spans import Segments, Span
from reviewapp.accounts.models import User
from reviewapp.conditions import among
from reviewapp.prepared import prepared
from reviewapp.projects.models import Document
from reviewapp.review.models import DecidedMention, Decision

Outcome = frozenset[tuple[Segments, frozenset[str], bool]]
PAIRED = (Decision.Stage.FIRST, Decision.Stage.SECOND)


def outcome(decision: Decision) -> Outcome:
    """Two reviews agree when this is equal: the same segments, codes and denial."""
    return frozenset((each.segments, frozenset(each.codes), each.denied) for each in decision.resulting)


@dataclass(frozen=True)
class Ledger:
    rows: tuple[Decision, ...] = ()
    """Every live row, oldest first, with its user and mentions loaded."""

    def of_kind(self, kind: Decision.Kind) -> list[Decision]:
        return [row for row in self.rows if row.kind == kind]

    @cached_property
    def decisions(self) -> list[Decision]:
        """What was said about mentions: rejections, and both reviews of a pair, included."""
        return self.of_kind(Decision.Kind.MENTIONS)

    @cached_property
    def seconds(self) -> dict[int, Decision]:
        """Second reviews, by the id of their first."""
        live = {row.pk for row in self.decisions}
        return {row.first_id: row for row in self.decisions if row.first_id and row.first_id in live}

    @cached_property
    def awaiting(self) -> list[Decision]:
        """Reviews that wait for a second. A second whose first was undone has become a first."""
        paired = self.seconds.keys() | {row.pk for row in self.seconds.values()}
        return [row for row in self.decisions if row.stage in PAIRED and row.pk not in paired]

    @cached_property
    def disputes(self) -> list[tuple[Decision, Decision]]:
        """Pairs of reviews that disagree, and that nobody has adjudicated."""
        pairs = ((row, self.seconds[row.pk]) for row in self.decisions if row.pk in self.seconds)
        return [(first, second) for first, second in pairs if outcome(first) != outcome(second)]

    @cached_property
    def in_force(self) -> list[Decision]:
        """The correction set: a pair that agrees counts once, and a dispute not at all."""
        left_out = {row.pk for row in self.seconds.values()} | {first.pk for first, _ in self.disputes}
        return [row for row in self.decisions if row.pk not in left_out]

    @cached_property
    def places(self) -> dict[Segments, Decision]:
        """Every place that was decided, as it was asked and as it was answered, with its decision."""
        asked = {segments: row for row in self.decisions for segments in row.replaced if segments}
        return asked | {each.segments: row for row in self.decisions for each in row.resulting}

    @cached_property
    def _unplaced(self) -> dict[str, Decision]:
        return {row.wording: row for row in self.decisions if () in row.replaced}

    def settling(self, segments: Segments, wording: str) -> Decision | None:
        """The decision that settles a record. A quote with no place is known by its words."""
        return self.places.get(segments) if segments else self._unplaced.get(wording)

    def pair(self, decision: Decision) -> list[Decision]:
        """A decision with the other review of the same record, if there is one, first review first."""
        first = decision.first_id if decision.first_id in self.seconds else decision.pk
        return [row for row in self.decisions if first in (row.pk, row.first_id)]

    @cached_property
    def complete(self) -> tuple[Span, ...]:
        """The stretches in which no mention is missing, in order, with touching ones joined."""
        joined: list[Span] = []
        for start, end in sorted(
            (row.start or 0, row.end or 0) for row in self.of_kind(Decision.Kind.COMPLETE)
        ):
            if joined and start <= joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            else:
                joined.append((start, end))
        return tuple(joined)

    def is_complete(self, start: int, end: int) -> bool:
        return any(a <= start and end <= b for a, b in self.complete)

    def covers(self, segments: Segments, text: str) -> bool:
        """Whether a mention is in complete text: where it starts, or for an unplaced quote, everywhere."""
        start, end = (segments[0][0], segments[0][0] + 1) if segments else (0, len(text))
        return self.is_complete(start, end)

    def dispute(self, decision: Decision) -> tuple[Decision, Decision] | None:
        return next((pair for pair in self.disputes if decision in pair), None)

    def hidden_from(self, user: User) -> list[Decision]:
        """Other people's first reviews, of which this person may yet give the second."""
        return [row for row in self.awaiting if row.user_id != user.pk]

    def as_seen_by(self, user: User) -> "Ledger":
        """Without the hidden reviews, and without the notes and completions that would give them away."""
        if not (hidden := self.hidden_from(user)):
            return self
        ids, asked = {row.pk for row in hidden}, {row.replaced[0] for row in hidden}
        starts = [segments[0][0] if segments else 0 for segments in asked]

        def telling(row: Decision) -> bool:
            if row.kind == Decision.Kind.COMPLETE:
                return any((row.start or 0) <= start < (row.end or 0) for start in starts)
            if row.kind == Decision.Kind.MENTIONS:
                return row.pk in ids
            return row.user_id != user.pk and not asked.isdisjoint(row.replaced)

        return Ledger(tuple(row for row in self.rows if not telling(row)))


def ledgers(
    documents: Sequence[Document], up_to: int | None = None, *, with_shown: bool = False
) -> dict[int, Ledger]:
    """Each document's ledger by its pk, in two queries. `up_to` is the newest decision id to count."""
    rows: dict[int, list[Decision]] = {document.pk: [] for document in documents}
    live = _live(up_to, with_shown, documents=list(rows))
    mentions = defaultdict(list)
    for mention in _mentions(decisions=[row.pk for row in live]) if live else ():
        mentions[mention.decision_id].append(mention)
    for row in live:
        row.resulting = mentions[row.pk]
        rows[row.document_id].append(row)
    return {pk: Ledger(tuple(each)) for pk, each in rows.items()}


def ledger_of(document: Document) -> Ledger:
    return ledgers([document])[document.pk]


@prepared
def _live(up_to: int | None, with_shown: bool, *, documents: list[int]) -> QuerySet[Decision]:
    live = Decision.objects.filter(among("document", documents)).live(up_to)
    live = live.select_related("user").order_by("pk")
    # What was shown is a whole menu for each decision, and a key press reads the ledger three times.
    return live if with_shown else live.defer("shown")


@prepared
def _mentions(*, decisions: list[int]) -> QuerySet[DecidedMention]:
    return DecidedMention.objects.filter(among("decision", decisions))
