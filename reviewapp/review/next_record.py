"""Finding a queue's next record for a person, and leasing it.

The held records, of all corpora or of one, take one prepared statement. Any other queue goes through the ORM.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from uuid import UUID

from django.core.cache import caches
from django.db.models import QuerySet

from pipeline.text.spans import Segments, as_segments
from reviewapp.prepared import Query, Row, columns, execute, instance, nested
from reviewapp.projects.models import Membership
from reviewapp.review import leases, queue_counts, queues, texts, waiting
from reviewapp.review.models import Lease, Pending
from reviewapp.review.progress import HELD_SQL
from reviewapp.review.queues import AssigneeFilter, Order, Queue, Show
from reviewapp.runs.models import Record, Run

_RANKING_SECONDS = 300
_RANKED_WORDINGS = 100

_AVAILABLE = f"{waiting.NOT_SKIPPED} AND {waiting.NOT_LEASED}"
_SECOND = waiting.sql(waiting.pending(Pending.Needs.SECOND))
_HELD = f"{HELD_SQL} AND " + waiting.sql(waiting.UNDECIDED, waiting.NOT_TELLING, waiting.MINE_OR_OPEN)
_IN_CORPUS = "(%(corpus)s::bigint IS NULL OR {} = %(corpus)s::bigint)"
_DOCUMENT_IN_CORPUS = _IN_CORPUS.format("(SELECT corpus_id FROM projects_document WHERE id = document_id)")
_FREE = f"record.id <> %(besides)s AND {waiting.sql(_AVAILABLE)}"
# As `_sources`. `coalesce` goes no further than the first part that has a record.
_NEXT = f"""
    SELECT id, document_id, to_json(segments) FROM runs_record WHERE id = (SELECT coalesce(
        (
            SELECT id FROM runs_record record WHERE {_SECOND} AND {_DOCUMENT_IN_CORPUS} AND {_FREE}
            ORDER BY {{order}} LIMIT 1
        ),
        {{sure}},
        {{doubtful}}
    ))
"""
_FIRST_HELD = f"""(
    SELECT first.id FROM (
        SELECT id FROM runs_run WHERE project_id = %(project)s AND active AND {_IN_CORPUS.format("corpus_id")}
        ORDER BY id
    ) run, LATERAL (
        SELECT id FROM runs_record record WHERE run_id = run.id AND doubtful = {{doubtful}}
        AND {_HELD} AND {_FREE} ORDER BY {{order}} LIMIT 1
    ) first
    ORDER BY run.id LIMIT 1
)"""
_RECORD = f"""
    SELECT {columns(Record, "record")}, {nested(Run, "run", without=["trust_model"])} AS run,
        (SELECT part FROM (SELECT {texts.DOCUMENT}) part) AS document
    FROM runs_record record
    JOIN runs_run run ON run.id = record.run_id
    JOIN projects_document document ON document.id = record.document_id
    WHERE record.id = %(record)s AND run.project_id + 0 = %(project)s
"""
_STILL_NEXT = f"{_RECORD} AND (run.active AND {_HELD} OR EXISTS (SELECT WHERE {_SECOND} OFFSET 0))"


@dataclass(frozen=True, slots=True)
class Offer:
    """Where a record is, which is enough to load all the rest of its screen with it."""

    record_id: int
    document_id: int
    segments: Segments
    record: Query[Record | None]
    """With its run and document. None if it is gone, or was decided between the look and the lease."""

    @classmethod
    def of(cls, member: Membership, record: Record) -> "Offer":
        return _offer(_RECORD, member, record.pk, record.document_id, record.segments)


def claimed(member: Membership, tab: UUID, queue: Queue) -> Iterator[Offer]:
    """The queue's next record, under a lease, and then the next, until the caller takes one."""
    yield from _claimed(member, tab, queue, free_for=tab)
    # One's own other tab, which may well be closed, gives up its record only when nothing else is left.
    if Lease.objects.filter(user=member.user_id).exclude(tab=tab).exists():
        yield from _claimed(member, tab, queue, free_for=None)
    Lease.objects.filter(user=member.user_id, tab=tab).delete()


def likely(member: Membership, tab: UUID | None, queue: Queue, after: int) -> Offer | None:
    """What `claimed` would give once the record `after` is decided. It takes no lease."""
    if _is_plain(queue):
        found = execute(
            _next(queue.order), waiting.asking(member, tab) | {"besides": after, "corpus": queue.corpus}
        )
        return _offer(_STILL_NEXT, member, *found[0]) if found else None
    # Walking the ranking of repeats uses it up, and only a claim may do that.
    for source in () if queue.order == Order.REPEATED else _sources(member, queue):
        if record := source.free(tab).exclude(pk=after).first():
            return Offer.of(member, record)
    return None


def _claimed(member: Membership, tab: UUID, queue: Queue, free_for: UUID | None) -> Iterator[Offer]:
    if _is_plain(queue):
        parameters = waiting.asking(member, free_for) | {"besides": 0, "corpus": queue.corpus}
        while found := leases.claim_selected(member, tab, _next(queue.order), parameters):
            [(taken, *place)] = found
            if taken:
                yield _offer(_STILL_NEXT, member, *place)
        return
    for source in _sources(member, queue):
        while record := source.free(free_for).first():
            # Its last holder may have decided it between the look and the claim.
            if leases.claim(member, tab, record.pk) and source.records().filter(pk=record.pk).exists():
                yield Offer.of(member, record)


def _is_plain(queue: Queue) -> bool:
    return queue == Queue(corpus=queue.corpus, order=queue.order) and queue.order != Order.REPEATED


@cache
def _next(by: str) -> str:
    fields = (name.replace("pk", "id") for name in queues.ordering(Queue(show=Show.SECOND, order=by)))
    order = ", ".join(f"{name[1:]} DESC" if name.startswith("-") else name for name in fields)
    sure, doubtful = (_FIRST_HELD.format(order=order, doubtful=each) for each in ("false", "true"))
    return _NEXT.format(order=order, sure=sure, doubtful=doubtful)


def _offer(sql: str, member: Membership, record_id: int, document_id: int, segments: Any) -> Offer:
    record = Query(sql, _record, **waiting.asking(member), record=record_id)
    return Offer(record_id, document_id, as_segments(segments), record)


def _record(rows: list[Row]) -> Record | None:
    if not rows:
        return None
    record = instance(Record, row := rows[0])
    record.run, record.document = instance(Run, row["run"]), texts.document_of(row["document"])
    return record


@dataclass(frozen=True, slots=True)
class _Source:
    """A part of a queue that an index gives in order."""

    member: Membership
    queue: Queue
    runs: tuple[int, ...] = ()
    wording: str | None = None
    doubtful: bool | None = None

    def records(self) -> QuerySet[Record]:
        rows = queues.records(self.member, self.queue, self.runs)
        rows = rows if self.doubtful is None else rows.filter(doubtful=self.doubtful)
        return rows if self.wording is None else rows.filter(wording=self.wording)

    def free(self, tab: UUID | None) -> QuerySet[Record]:
        return self.records().filter(waiting.where(_AVAILABLE, self.member, tab)).only("document", "segments")


def _sources(member: Membership, queue: Queue) -> Iterator[_Source]:
    if queue.show is Show.HELD and queue.whose != AssigneeFilter.MINE:
        # Second reviews go first, or they would wait for a queue that a run keeps filling.
        yield _Source(member, replace(queue, show=Show.SECOND))
    runs = queues.active_runs(member, queue)
    if queue.order == Order.REPEATED:
        yield from _most_repeated(_Source(member, queue, runs))
    if queue.show is Show.HELD:
        for doubtful in (False, True):
            yield from (_Source(member, queue, (run,), doubtful=doubtful) for run in runs)
    elif queue.show is Show.SHIPPED:
        yield from (_Source(member, queue, (run,)) for run in runs)
    else:
        yield _Source(member, queue)


def _most_repeated(whole: _Source) -> Iterator[_Source]:
    # Ranking reads the whole queue, so one ranking serves many steps.
    key = f"ranking:{hash(whole)}"
    for ranking in (caches["process"].get(key), None):
        if ranking is None:
            ranking = queue_counts.most_repeated(whole.member, whole.queue, _RANKED_WORDINGS)
        while ranking:
            caches["process"].set(key, ranking, _RANKING_SECONDS)
            yield replace(whole, wording=ranking[0])
            ranking = ranking[1:]
        caches["process"].delete(key)
