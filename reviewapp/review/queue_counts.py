"""How long a queue is, and which words it repeats most.

Checking each record against what is set aside is slow. So a queue with no filter is counted from a tally or
an index, and only the documents in which anything is set aside are checked.
"""

from collections import Counter

from django.db.models import Count, Q, QuerySet

from reviewapp.certificates.models import Draw
from reviewapp.projects.models import Membership
from reviewapp.review import queues
from reviewapp.review.models import Assignment, Pending
from reviewapp.review.progress import HELD, SHIPPED
from reviewapp.review.queues import Queue, Show
from reviewapp.runs.models import Record, RecordTally
from reviewapp.tallies import total


def count(member: Membership, queue: Queue) -> int:
    rows = queues.records(member, queue)
    if queues.is_filtered(member, queue):
        return rows.count()
    of_runs, aside = _of_runs(member, queue), _set_aside(member)
    elsewhere = total(RecordTally.objects.filter(of_runs)) - Record.objects.filter(of_runs, aside).count()
    return elsewhere + rows.filter(aside).count()


def most_repeated(member: Membership, queue: Queue, most: int) -> list[str]:
    """The wordings to offer first. Doubtful records do not count, nor those that the person skipped."""
    skipped = queues.records(member, queue).filter(doubtful=False, skips__user=member.user_id)
    counts = _repeats(member, queue, Q(doubtful=False)) - _by_wording(skipped)
    return [wording for wording, _ in _ranked(counts)[:most]]


def ids_by_repeats(member: Membership, queue: Queue, start: int, stop: int) -> list[int]:
    """A slice of the queue, when it is ordered by how often it repeats each wording."""
    rows = queues.records(member, queue)
    found: dict[str, list[int]] = {}
    whole, first = [], 0
    for wording, repeats in _ranked(_repeats(member, queue, Q())):
        if start <= first and first + repeats <= stop:
            found[wording] = []
            whole.append(wording)
        elif first < stop and start < first + repeats:
            ids = rows.filter(wording=wording).values_list("pk", flat=True)
            found[wording] = list(ids[max(0, start - first) : stop - first])
        first += repeats
    for wording, pk in rows.filter(wording__in=whole).values_list("wording", "pk"):
        found[wording].append(pk)
    return [pk for ids in found.values() for pk in ids]


def _repeats(member: Membership, queue: Queue, counted: Q) -> Counter[str]:
    rows = queues.records(member, queue).filter(counted)
    if queues.is_filtered(member, queue):
        return _by_wording(rows)
    every, aside = Record.objects.filter(_of_runs(member, queue), counted), _set_aside(member)
    return _by_wording(every) - _by_wording(every.filter(aside)) + _by_wording(rows.filter(aside))


def _by_wording(rows: QuerySet[Record]) -> Counter[str]:
    return Counter(dict(rows.order_by().values_list("wording").annotate(repeats=Count("*"))))


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))


def _of_runs(member: Membership, queue: Queue) -> Q:
    return Q(HELD if queue.show is Show.HELD else SHIPPED, run__in=queues.active_runs(member, queue))


def _set_aside(member: Membership) -> Q:
    """For records: those of the documents in which any may be missing from this person's queue."""
    pending = Pending.objects.filter(project=member.project_id)
    sealed = Draw.objects.filter(audit__project=member.project_id, sealed=True).order_by()
    given = Assignment.objects.filter(document__corpus__project=member.project.home_id).exclude(user=None)
    return Q(
        document__in=pending.values("document").union(sealed.values("document"), given.values("document"))
    )
