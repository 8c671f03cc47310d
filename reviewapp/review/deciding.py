"""Deciding what a place in a document is: the one way in which mentions change."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Now

from pipeline.documents import Annotation
from pipeline.text.spans import Segments, as_segments
from reviewapp.accounts.models import User
from reviewapp.certificates.sealing import sealed_places
from reviewapp.conditions import among
from reviewapp.errors import UserError
from reviewapp.prepared import prepared
from reviewapp.projects.access import Can
from reviewapp.projects.models import Project
from reviewapp.review import assignments, results
from reviewapp.review.actions import Action, Conflict, acting
from reviewapp.review.ledger import Ledger
from reviewapp.review.models import DecidedMention, Decision, Lease
from reviewapp.runs.models import Record


@dataclass(frozen=True, slots=True)
class Subject:
    """What a person was looking at."""

    document_id: int
    segments: Segments | None = None
    """None for a mention that they are adding; empty for a quote with no place."""
    record: Record | None = None
    seen: int = 0
    """The id of the decision that they saw there. If the place has moved on since, that is a conflict."""

    @classmethod
    def of(cls, record: Record, seen: int = 0) -> "Subject":
        return cls(record.document_id, as_segments(record.segments), record, seen)


def decide(
    *,
    user: User,
    project: Project,
    subject: Subject,
    mentions: Sequence[Annotation],
    repeats: Sequence[Record] = (),
    token: UUID | None = None,
    shown: Mapping[str, Any] | None = None,
    seconds: float | None = None,
) -> list[Decision]:
    """Put the mentions in the subject's place; none says that it is not a mention.

    The same codes, or the rejection, go to each of `repeats` that is still open, marked as bulk.
    Sending a token again writes nothing, and returns the same rows.
    """
    with acting(
        user, project, token, [subject.document_id, *(each.document_id for each in repeats)]
    ) as action:
        if not action.repeated:
            results.check_codes(action.vocabulary, project.branches, mentions)
            repeats = _outside_audits(subject, mentions, repeats)
            decider = Decider(action, [each for each in (subject.record, *repeats) if each])
            row = decider.decide(subject, mentions, Decision.Way.SINGLE)
            row.shown, row.seconds = dict(shown or {}), seconds
            _repeat(decider, subject, mentions, repeats)
    return action.rows


def _outside_audits(
    subject: Subject, mentions: Sequence[Annotation], repeats: Sequence[Record]
) -> list[Record]:
    """A decision on a sampled record would show its answer, and teach, before the audit is closed."""
    sealed = sealed_places({subject.document_id, *(each.document_id for each in repeats)})
    places = (subject.segments, *(mention.segments for mention in mentions))
    if any((subject.document_id, place) in sealed for place in places):
        raise UserError("These words are in an open audit's sample, and are decided there. Skip them here.")
    return [each for each in repeats if (each.document_id, as_segments(each.segments)) not in sealed]


def _repeat(
    decider: "Decider", subject: Subject, mentions: Sequence[Annotation], repeats: Sequence[Record]
) -> None:
    if not repeats:
        return
    if not subject.record or any(
        each.wording != subject.record.wording or not each.segments for each in repeats
    ):
        raise UserError("A decision can be applied only to records with the same words.")
    if [mention.segments for mention in mentions] not in ([], [subject.segments]):
        raise UserError("A moved boundary belongs to one place, so it cannot be applied to repeats.")
    for record in dict.fromkeys(each for each in repeats if each != subject.record):
        repeat = Subject.of(record)
        # Denial is a matter of each sentence, so it is not copied.
        copies = [
            replace(each, segments=as_segments(record.segments), denied=record.denied) for each in mentions
        ]
        try:
            decider.decide(repeat, copies, Decision.Way.BULK)
        except Conflict:
            continue  # Somebody got there after the preview. The caller sees it in the rows returned.


@prepared
def _leased(*, records: list[int], besides: int) -> QuerySet[Lease, int]:
    leases = Lease.objects.filter(among("record", records), expires_at__gt=Now()).exclude(user=besides)
    return leases.values_list("record", flat=True)


class Decider:
    """Adds decisions to an action, each in its right relation to those that are there already."""

    def __init__(self, action: Action, records: Sequence[Record]) -> None:
        self._action = action
        self._seen = {pk: ledger.as_seen_by(action.user) for pk, ledger in action.ledgers.items()}
        self._taken = set(_leased(records=[each.pk for each in records], besides=action.user.pk))

    def decide(self, subject: Subject, mentions: Sequence[Annotation], way: Decision.Way) -> Decision:
        document, seen = self._action.documents[subject.document_id], self._seen[subject.document_id]
        row = Decision(document=document, way=way, record=subject.record)
        kept: list[DecidedMention] = []
        if subject.segments is None:
            if not mentions:
                raise UserError("Select the words of the mention to add.")
        elif subject.record and subject.record.pk in self._taken:
            raise Conflict("Someone else has this record on their screen now.")
        elif earlier := seen.settling(subject.segments, subject.record.wording if subject.record else ""):
            kept = self._revise(row, subject, earlier, seen)
        else:
            self._answer(row, subject, seen)
        new = results.rows(document.text, mentions, subject.record)
        for mention in new:
            self._take_place(row, mention, kept, seen)
        self._action.add(row, [*kept, *new])
        return row

    def _answer(self, row: Decision, subject: Subject, seen: Ledger) -> None:
        """The first word on a record, as far as this person can know."""
        if subject.seen or not (record := subject.record):
            raise Conflict("The decision that you were changing has been undone.")
        if seen.covers(as_segments(record.segments), row.document.text):
            raise Conflict(
                "This text has been marked complete without this record. Add it as a mention instead."
            )
        row.replaces, row.quote, row.wording = [record.segments], record.quote, record.wording
        hidden = self._action.ledgers[subject.document_id].hidden_from(self._action.user)
        if first := next(
            (f for f in hidden if (f.replaces[0], f.wording) == (record.segments, row.wording)), None
        ):
            row.stage, row.first = Decision.Stage.SECOND, first
        elif (not record.shipped or record.standing == Record.Standing.CONFLICT) and self._drawn(row):
            row.stage = Decision.Stage.FIRST

    def _revise(
        self, row: Decision, subject: Subject, earlier: Decision, seen: Ledger
    ) -> list[DecidedMention]:
        """Supersede the earlier decision whole, and return those of its mentions that are carried over."""
        pair, dispute = seen.pair(earlier), seen.dispute(earlier)
        if subject.seen not in [each.pk for each in (pair[1:] if dispute else pair)]:
            who = "You have" if earlier.user_id == self._action.user.pk else f"{earlier.user.username} has"
            raise Conflict(f"{who} decided this since it was shown here. That decision stands.")
        if dispute or earlier.stage == Decision.Stage.ADJUDICATION:
            if not self._is_lead:
                raise UserError("Two reviews disagreed here, so only the lead can change it.")
            row.stage = Decision.Stage.ADJUDICATION
        elif earlier in seen.awaiting:
            row.stage = Decision.Stage.FIRST
        first, segments = pair[0], subject.segments or ()
        own = next((each for each in first.resulting if each.segments == segments), None)
        row.supersedes = [each.pk for each in pair]
        row.replaces = list(dict.fromkeys((*first.replaced, segments)))
        row.record_id = first.record_id or row.record_id
        asked = own if own and not first.wording else first
        row.quote, row.wording = asked.quote, asked.wording
        if dispute or not own:
            return []
        return [results.copy(each) for each in first.resulting if each is not own]

    @staticmethod
    def _take_place(row: Decision, mention: DecidedMention, kept: list[DecidedMention], seen: Ledger) -> None:
        there = seen.places.get(mention.segments)
        there = None if there and there.pk in row.supersedes else there
        others = there.resulting if there else ()
        contested = there and (
            seen.dispute(there) or (there.stage == Decision.Stage.ADJUDICATION and not others)
        )
        if contested or any(each.segments == mention.segments for each in (*kept, *others)):
            raise UserError(
                f"“{mention.quote}” has been reviewed already. Open it in its document to change it."
            )
        if there and not others:
            # Words that were rejected are a mention after all.
            row.supersedes = [*row.supersedes, *(each.pk for each in seen.pair(there))]
            row.replaces = [*row.replaces, *there.replaces]

    def _drawn(self, row: Decision) -> bool:
        # By document and words: were only one of two repeats drawn, the other would show the first answer.
        return zlib.crc32(f"{row.document_id} {row.wording}".encode()) % 100 < self._second_share

    @cached_property
    def _second_share(self) -> int:
        return assignments.second_share(self._action.project)

    @cached_property
    def _is_lead(self) -> bool:
        return Can.MANAGE.allows(self._action.project.memberships.get(user=self._action.user).role)
