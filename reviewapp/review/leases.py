"""Handing out records, so that no two screens show the same one."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from reviewapp.certificates.models import Audit
from reviewapp.prepared import execute
from reviewapp.projects.models import Membership
from reviewapp.review import queue_counts, queues
from reviewapp.review.models import Lease, Pending, Skip
from reviewapp.review.queues import AssigneeFilter, Queue, Show
from reviewapp.runs.models import Record, Run

TERM = timedelta(minutes=3)
"""An open page renews its lease while somebody is using it."""

_CLAIM = """
    WITH wanted AS MATERIALIZED ({wanted}), given_up AS (
        DELETE FROM review_lease
        WHERE user_id = %(user)s AND tab = %(holder)s AND record_id <> (SELECT id FROM wanted)
    ), taken AS (
        INSERT INTO review_lease AS lease (record_id, user_id, tab, expires_at)
        SELECT id, %(user)s, %(holder)s, statement_timestamp() + make_interval(secs => %(term)s) FROM wanted
        ON CONFLICT (record_id) DO UPDATE
        SET user_id = excluded.user_id, tab = excluded.tab, expires_at = excluded.expires_at
        WHERE lease.expires_at <= statement_timestamp() OR lease.user_id = excluded.user_id
        RETURNING record_id
    )
    SELECT EXISTS (SELECT FROM taken), wanted.* FROM wanted
"""
_RENEW = """
    UPDATE review_lease SET expires_at = statement_timestamp() + make_interval(secs => %(term)s)
    WHERE user_id = %(user)s AND tab = %(tab)s
    AND (SELECT document_id FROM runs_record WHERE id = record_id)
      = (SELECT document_id FROM runs_record WHERE id = %(record)s)
"""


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
    [(taken, _)] = claim_selected(member, tab, "SELECT %(record)s::bigint AS id", {"record": record_id})
    return bool(taken)


def claim_selected(
    member: Membership, tab: UUID, select: str, parameters: dict[str, Any]
) -> list[tuple[Any, ...]]:
    """The same for the `id` that a query finds, if it finds one. Its row follows whether that succeeded."""
    terms = {"user": member.user_id, "holder": tab, "term": TERM.seconds}
    return execute(_CLAIM.format(wanted=select), parameters | terms)


def renew(member: Membership, tab: UUID, record_id: int) -> None:
    """Never takes a lease: a renewal that arrives after the decision must not bring one back.

    It goes by the document, since the lease moves to another run's record when that run takes over.
    """
    execute(_RENEW, {"record": record_id, "user": member.user_id, "tab": tab, "term": TERM.seconds})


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
            everyones = queue_counts.count(member, replace(queue, whose=AssigneeFilter.EVERYONE))
            assigned_elsewhere = everyones - queue_counts.count(member, queue)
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
