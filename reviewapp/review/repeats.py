"""Other open records with the same words."""

from django.db.models import Exists, ExpressionWrapper, OuterRef, Q, QuerySet
from django.db.models.fields import BooleanField
from django.utils import timezone

from reviewapp.projects.models import Membership
from reviewapp.review import queues
from reviewapp.review.models import Lease, Pending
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
    taken = Lease.objects.filter(record=OuterRef("pk"), expires_at__gt=timezone.now()).exclude(
        user=member.user_id
    )
    elsewhere = ExpressionWrapper(~Q(document=record.document_id), BooleanField())
    rows = rows.filter(~Exists(taken), wording=record.wording, start__isnull=False).exclude(pk=record.pk)
    return rows.order_by(elsewhere, *queues.DOCUMENT_ORDER)


def is_second_review(member: Membership, record: Record) -> bool:
    return queues.pending(member, Pending.Needs.SECOND).filter(pk=record.pk).exists()
