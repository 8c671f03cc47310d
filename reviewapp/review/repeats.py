"""Other open records with the same words."""

from django.db.models import Q, QuerySet

from reviewapp.projects.models import Membership
from reviewapp.review import leases, queues
from reviewapp.review.conditions import Where
from reviewapp.review.models import Pending
from reviewapp.runs.models import Record

MOST = 500
"""How many one preview shows, and so how many one decision can be applied to."""


def of(member: Membership, record: Record, *, second_review: bool) -> QuerySet[Record]:
    """Those in the record's own document come first. A second review repeats only to second reviews."""
    if second_review:
        rows = queues.pending(member, Pending.Needs.SECOND)
    else:
        rows = queues.undecided(member, queues.active_runs(member, queues.Queue()))
        rows = rows.filter(standing=Record.Standing.OPEN)
    elsewhere = Where("{0} <> {1}", "document_id", record.document_id)
    rows = rows.filter(leases.free_for(member), ~Q(pk=record.pk), wording=record.wording, start__isnull=False)
    return rows.order_by(elsewhere, *queues.DOCUMENT_ORDER)


def is_second_review(member: Membership, record: Record) -> bool:
    return queues.pending(member, Pending.Needs.SECOND).filter(pk=record.pk).exists()
