"""What a document's decisions mean for its records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from pipeline.text.spans import Segments, as_segments, overlap
from reviewapp.conditions import of_type
from reviewapp.prepared import execute, prepared
from reviewapp.projects.models import Document, Project
from reviewapp.review.live_decisions import LiveDecisions, live_decisions_of
from reviewapp.review.models import Decision, Pending
from reviewapp.runs.models import Record

_BLOCK = 256


def reconcile(project: Project, document: Document) -> None:
    """Bring `Record.standing` and the team's queues in line with the document's live decisions.

    Call it in the transaction that changed either, holding `select_for_update(no_key=True)` on the document.
    """
    live = live_decisions_of(project, document)
    records = _records(project=project.pk, document=document.pk)
    changed: dict[str, list[int]] = defaultdict(list)
    for record, standing in zip(records, standings(document, live, records), strict=True):
        if standing != record.standing:
            record.standing = standing
            changed[standing].append(record.pk)
    for new, ids in changed.items():
        execute("UPDATE runs_record SET standing = %s WHERE id = ANY(%s)", [str(new), ids])
    _keep_pending(project, document, list(_pending(live, records)))


def reconcile_waiting() -> None:
    """Reconcile every document that has a record in one of the team's queues."""
    for project, pk in set(Pending.objects.values_list("project", "document")):
        with transaction.atomic():
            for document in Document.objects.filter(pk=pk).defer("gold").select_for_update(no_key=True):
                reconcile(Project.objects.get(pk=project), document)


def standings(document: Document, live: LiveDecisions, records: Sequence[Record]) -> list[Record.Standing]:
    """The standing of each record. Pass all of a run's records for the document, or none of them."""
    placed = [(record, as_segments(record.segments)) for record in records]
    in_run = {(record.run_id, segments) for record, segments in placed}
    nearby: dict[int, list[Segments]] = defaultdict(list)
    for place in live.places:
        for block in _blocks(place):
            nearby[block].append(place)

    def standing(record: Record, segments: Segments) -> Record.Standing:
        if live.settling(segments, record.wording):
            return Record.Standing.SETTLED
        if live.complete and live.covers(segments, document.text):
            return Record.Standing.DROPPED
        # Where the run has a record of its own on the decided place, it meant the two to overlap:
        # they are nested mentions, or the parts of a coordination.
        conflict = any(
            overlap(segments, place) and (record.run_id, place) not in in_run
            for block in _blocks(segments)
            for place in nearby.get(block, ())
        )
        return Record.Standing.CONFLICT if conflict else Record.Standing.OPEN

    return [standing(record, segments) for record, segments in placed]


def _blocks(segments: Segments) -> set[int]:
    return {block for start, end in segments for block in range(start // _BLOCK, end // _BLOCK + 1)}


def _pending(live: LiveDecisions, records: Sequence[Record]) -> Iterator[Pending]:
    existing = {record.pk for record in records}
    waiting = [(first, Pending.Needs.SECOND) for first in live.awaiting]
    waiting += [(first, Pending.Needs.ADJUDICATION) for first, _ in live.disputes]
    for first, needs in waiting:
        if first.record_id in existing:
            yield Pending(project_id=first.project_id, decision=first, record_id=first.record_id, needs=needs)
    for first in live.awaiting:
        for referral in live.referrals_of(first) if first.record_id in existing else ():
            yield Pending(
                project_id=first.project_id,
                decision=referral,
                record_id=first.record_id,
                needs=Pending.Needs.LEAD,
            )
    for referral in live.of_kind(Decision.Kind.REFERRAL):
        # A referral follows its words into the active run, or else the newest that has them.
        same = [r for r in records if [r.segments] == referral.replaces and r.wording == referral.wording]
        record = max(same, key=lambda each: (each.run.active, each.run_id), default=None)
        if record and record.standing in (Record.Standing.OPEN, Record.Standing.CONFLICT):
            yield Pending(
                project_id=referral.project_id, decision=referral, record=record, needs=Pending.Needs.LEAD
            )


def _keep_pending(project: Project, document: Document, wanted: list[Pending]) -> None:
    def key(row: Pending) -> tuple[int, int, str]:
        return row.decision_id, row.record_id, row.needs

    stored = {key(row): row.pk for row in _stored(project=project.pk, document=document.pk)}
    if stale := stored.keys() - set(map(key, wanted)):
        Pending.objects.filter(pk__in=[stored[each] for each in stale]).delete()
    for row in wanted:
        row.document = document
    Pending.objects.bulk_create(row for row in wanted if key(row) not in stored)


@prepared
def _records(*, project: int, document: int) -> QuerySet[Record]:
    rows = Record.objects.filter(of_type(project, "run__project_id"), document=document).select_related("run")
    return rows.only("run__active", "segments", "wording", "standing")


@prepared
def _stored(*, project: int, document: int) -> QuerySet[Pending]:
    return Pending.objects.filter(of_type(project), document=document)
