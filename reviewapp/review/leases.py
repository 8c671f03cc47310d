"""Handing out records, so that no two screens show the same one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from django.core.cache import caches
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.certificates.models import Audit
from reviewapp.projects.models import Membership
from reviewapp.review import queues
from reviewapp.review.conditions import Where
from reviewapp.review.models import Lease, Pending, Skip
from reviewapp.review.queues import Order, Queue, Show, Whose
from reviewapp.runs.models import Record, Run

TERM = timedelta(minutes=3)
"""An open page renews its lease while somebody is using it."""

_RANKING_SECONDS = 300
_RANKED_WORDINGS = 100

_CLAIM = """
    INSERT INTO review_lease AS lease (record_id, user_id, tab, expires_at)
    VALUES (%(record)s, %(user)s, %(tab)s, %(until)s)
    ON CONFLICT (record_id) DO UPDATE SET user_id = %(user)s, tab = %(tab)s, expires_at = %(until)s
    WHERE lease.expires_at <= %(now)s OR lease.user_id = %(user)s
"""
_NOT_LEASED = """NOT EXISTS (
    SELECT FROM review_lease lease
    WHERE lease.record_id = {0} AND lease.expires_at > {1} AND (lease.user_id <> {2} OR lease.tab <> {3})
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


def claim(member: Membership, tab: UUID, record_id: int) -> bool:
    """Take a lease, unless another person has it. A tab holds one record at a time."""
    Lease.objects.filter(user=member.user_id, tab=tab).exclude(record=record_id).delete()
    now = timezone.now()
    with connection.cursor() as cursor:
        cursor.execute(
            _CLAIM, {"record": record_id, "user": member.user_id, "tab": tab, "until": now + TERM, "now": now}
        )
        return bool(cursor.rowcount)


def renew(member: Membership, tab: UUID, record_id: int) -> None:
    """Never takes a lease: a renewal that arrives after the decision must not bring one back.

    It goes by the document, since the lease moves to another run's record when that run takes over.
    """
    own = Lease.objects.filter(user=member.user_id, tab=tab, record__document__records=record_id)
    own.update(expires_at=timezone.now() + TERM)


def free_for(member: Membership, tab: UUID | None = None) -> Where:
    """For records: no other person has a lease on it, nor, given a tab, another tab of this person."""
    return Where(_NOT_LEASED, "pk", timezone.now(), member.user_id, tab)


def claim_next(member: Membership, tab: UUID, queue: Queue) -> Record | None:
    unskipped = Where(_NOT_SKIPPED, "pk", member.user_id)
    # One's own other tab, which may well be closed, gives up its record only when nothing else is left.
    for unleased in (free_for(member, tab), free_for(member)):
        for source in _sources(member, queue):
            available = source.filter(unskipped, unleased)
            while record_id := available.values_list("pk", flat=True).first():
                if not claim(member, tab, record_id):
                    continue
                # Its last holder may have decided it between the look and the claim.
                if record := source.filter(pk=record_id).select_related("run", "document").first():
                    return record
    Lease.objects.filter(user=member.user_id, tab=tab).delete()
    return None


def likely_next(member: Membership, tab: UUID, queue: Queue, after: int) -> Record | None:
    """What `claim_next` would give once the record `after` is decided. It takes no lease."""
    # Walking the ranking of repeats uses it up, and only a claim may do that.
    for source in () if queue.order == Order.REPEATED else _sources(member, queue):
        available = source.filter(Where(_NOT_SKIPPED, "pk", member.user_id), free_for(member, tab))
        if record := available.exclude(pk=after).select_related("run", "document").first():
            return record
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
            assigned_elsewhere = (
                queues.records(member, replace(queue, whose=Whose.EVERYONE)).count() - rows.count()
            )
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
        running=member.project.runs.filter(active=True, state=Run.State.RUNNING).exists(),
        audit=member.project.audits.filter(state=Audit.State.OPEN).first(),
    )


def _sources(member: Membership, queue: Queue) -> Iterator[QuerySet[Record]]:
    """The queue in parts, each of which an index gives in order."""
    if queue.show is Show.HELD and queue.whose != Whose.MINE:
        # Second reviews go first, or they would wait for a queue that a run keeps filling.
        yield queues.records(member, replace(queue, show=Show.SECOND))
    runs = queues.active_runs(member, queue)
    if queue.order == Order.REPEATED:
        yield from _most_repeated(member, queue, queues.records(member, queue, runs))
    if queue.show in (Show.HELD, Show.SHIPPED):
        yield from (queues.records(member, queue, [run]) for run in runs)
    else:
        yield queues.records(member, queue)


def _most_repeated(member: Membership, queue: Queue, rows: QuerySet[Record]) -> Iterator[QuerySet[Record]]:
    # Ranking reads the whole queue, so one ranking serves many steps.
    key = f"ranking:{member.pk}:{hash(queue)}"
    for ranking in (caches["process"].get(key), None):
        if ranking is None:
            free = rows.exclude(skips__user=member.user_id)
            ranking = queues.most_repeated(free, _RANKED_WORDINGS)
        while ranking:
            caches["process"].set(key, ranking, _RANKING_SECONDS)
            yield rows.filter(wording=ranking[0])
            ranking = ranking[1:]
        caches["process"].delete(key)
