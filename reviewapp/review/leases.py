"""Handing out records, so that no two screens show the same one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from django.core.cache import caches
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviewapp.certificates.models import Audit
from reviewapp.conditions import Where
from reviewapp.prepared import execute, first, prepared
from reviewapp.projects.models import Membership
from reviewapp.review import queues
from reviewapp.review.models import Lease, Pending, Skip
from reviewapp.review.queues import AssigneeFilter, Order, Queue, Show
from reviewapp.runs.models import Record, Run

TERM = timedelta(minutes=3)
"""An open page renews its lease while somebody is using it."""

_RANKING_SECONDS = 300
_RANKED_WORDINGS = 100

_CLAIM = """
    WITH given_up AS (
        DELETE FROM review_lease WHERE user_id = %(user)s AND tab = %(tab)s AND record_id <> %(record)s
    )
    INSERT INTO review_lease AS lease (record_id, user_id, tab, expires_at)
    VALUES (%(record)s, %(user)s, %(tab)s, statement_timestamp() + make_interval(secs => %(term)s))
    ON CONFLICT (record_id) DO UPDATE SET user_id = %(user)s, tab = %(tab)s, expires_at = excluded.expires_at
    WHERE lease.expires_at <= statement_timestamp() OR lease.user_id = %(user)s
    RETURNING true
"""
_RENEW = """
    UPDATE review_lease SET expires_at = statement_timestamp() + make_interval(secs => %(term)s)
    WHERE user_id = %(user)s AND tab = %(tab)s
    AND (SELECT document_id FROM runs_record WHERE id = record_id)
      = (SELECT document_id FROM runs_record WHERE id = %(record)s)
"""
_NOT_LEASED = """NOT EXISTS (
    SELECT FROM review_lease lease WHERE lease.record_id = {0}
    AND lease.expires_at > statement_timestamp() AND (lease.user_id <> {1} OR lease.tab <> {2})
)"""
_NOT_SKIPPED = "NOT EXISTS (SELECT FROM review_skip skip WHERE skip.record_id = {0} AND skip.user_id = {1})"


@dataclass(frozen=True, slots=True)
class Leftovers:
    """Why a queue that has nothing to hand out may not be finished."""

    with_others: int
    skipped: int
    assigned_elsewhere: int
    awaiting_second: int
    disputed: int
    referred: int
    running: bool
    audit: Audit | None

    @property
    def any(self) -> bool:
        waiting = self.assigned_elsewhere or self.awaiting_second or self.disputed or self.referred
        return bool(self.with_others or self.skipped or waiting or self.running or self.audit)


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


def claim(member: Membership, tab: UUID, record_id: int) -> bool:
    """Take a lease, unless another person has it. A tab holds one record at a time."""
    terms = {"record": record_id, "user": member.user_id, "tab": tab, "term": TERM.seconds}
    return bool(execute(_CLAIM, terms))


def renew(member: Membership, tab: UUID, record_id: int) -> None:
    """Never takes a lease: a renewal that arrives after the decision must not bring one back.

    It goes by the document, since the lease moves to another run's record when that run takes over.
    """
    execute(_RENEW, {"record": record_id, "user": member.user_id, "tab": tab, "term": TERM.seconds})


def free_for(member: Membership, tab: UUID | None = None) -> Where:
    """For records: no other person has a lease on it, nor, given a tab, another tab of this person."""
    return Where(_NOT_LEASED, "pk", member.user_id, tab)


def claim_next(member: Membership, tab: UUID, queue: Queue) -> Record | None:
    # One's own other tab, which may well be closed, gives up its record only when nothing else is left.
    for own_tab in (tab, None):
        if own_tab is None and not Lease.objects.filter(user=member.user_id).exclude(tab=tab).exists():
            break
        for source in _sources(member, queue):
            while record_id := first(_free(source, tab=own_tab, besides=0)):
                # Its last holder may have decided it between the look and the claim.
                if claim(member, tab, record_id) and (record := first(_still_in(source, record=record_id))):
                    return record
    Lease.objects.filter(user=member.user_id, tab=tab).delete()
    return None


def likely_next(member: Membership, tab: UUID, queue: Queue, after: int) -> Record | None:
    """What `claim_next` would give once the record `after` is decided. It takes no lease."""
    # Walking the ranking of repeats uses it up, and only a claim may do that.
    for source in () if queue.order == Order.REPEATED else _sources(member, queue):
        if record_id := first(_free(source, tab=tab, besides=after)):
            return first(_still_in(source, record=record_id))
    return None


def skip(*, member: Membership, record: Record) -> None:
    Skip.objects.bulk_create([Skip(record=record, user=member.user)], ignore_conflicts=True)
    Lease.objects.filter(record=record, user=member.user).delete()


def unskip(*, member: Membership, record: Record | None = None) -> None:
    """Bring back one skipped record, or all of them."""
    skips = Skip.objects.filter(user=member.user, record__run__project=member.project)
    (skips.filter(record=record) if record else skips).delete()


def leftovers(member: Membership, queue: Queue) -> Leftovers:
    rows = queues.records(member, queue)
    assigned_elsewhere = 0
    if queue.show is Show.HELD:
        if not queue.whose:
            everyones = queues.count(member, replace(queue, whose=AssigneeFilter.EVERYONE))
            assigned_elsewhere = everyones - queues.count(member, queue)
        rows |= queues.records(member, replace(queue, show=Show.SECOND))
    waiting = Pending.objects.filter(project=member.project)
    return Leftovers(
        with_others=rows.filter(lease__expires_at__gt=timezone.now())
        .exclude(lease__user=member.user)
        .count(),
        skipped=rows.filter(skips__user=member.user).count(),
        assigned_elsewhere=assigned_elsewhere,
        awaiting_second=waiting.filter(needs=Pending.Needs.SECOND, decision__user=member.user).count(),
        disputed=waiting.filter(needs=Pending.Needs.ADJUDICATION).count(),
        referred=waiting.filter(needs=Pending.Needs.LEAD).count(),
        running=member.project.runs.filter(
            Q(active=True) | Q(takes_over=True), state=Run.State.RUNNING
        ).exists(),
        audit=member.project.audits.filter(state=Audit.State.OPEN).first(),
    )


@prepared
def _free(source: _Source, *, tab: UUID | None, besides: int) -> QuerySet[Record, int]:
    available = Where(_NOT_SKIPPED, "pk", source.member.user_id), free_for(source.member, tab)
    return source.records().filter(*available).exclude(pk=besides).values_list("pk", flat=True)[:1]


@prepared
def _still_in(source: _Source, *, record: int) -> QuerySet[Record]:
    return source.records().filter(pk=record).select_related("run", "document").order_by()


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
            free = whole.records().exclude(skips__user=whole.member.user_id)
            ranking = queues.most_repeated(free, _RANKED_WORDINGS)
        while ranking:
            caches["process"].set(key, ranking, _RANKING_SECONDS)
            yield replace(whole, wording=ranking[0])
            ranking = ranking[1:]
        caches["process"].delete(key)
