"""Coding several short documents in one job, since a job costs more than a line of text does.

The worker that has claimed one document's job takes further ones under the same lease. They need no
heartbeat, since a batch is brief. One whose lease ends all the same is left out of what is stored.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Func, IntegerField, QuerySet
from django.utils import timezone

from reviewapp.conditions import among
from reviewapp.jobs.worker import LEASE
from reviewapp.runs import scheduling
from reviewapp.runs.models import Run, Work
from reviewapp.tallies import total

# About a second of work, which is as long as a batch keeps a process from another run.
MOST_DOCUMENTS = 200
MOST_BYTES = 12_000
# So that every worker has some of a small run, and of a large run's end.
_FEWEST_BATCHES = 8
_NEVER_HALVED = 30


def take_companions(work: Work) -> list[Work]:
    """Further waiting documents of its run. One that was started before goes alone, so it fails alone."""
    run = work.run
    share = min(run.size // _FEWEST_BATCHES, max(_waiting(run) // 2, _NEVER_HALVED))
    most = min(MOST_DOCUMENTS - 1, share)
    room = MOST_BYTES - len(work.document.text.encode())
    if work.attempts > 1 or most < 1 or room < 1:
        return []
    with transaction.atomic():
        scheduling.lock(run)
        if run.state != Run.State.RUNNING:
            return []
        fresh = scheduling.waiting(run).filter(stored=False, attempts=0)
        size = Func(F("document__text"), function="octet_length", output_field=IntegerField())
        taken = []
        for pk, length in fresh.values_list("pk", size)[:most]:
            if (room := room - length) < 0:
                break
            taken.append(pk)
        rows = Work.objects.filter(among("pk", taken))
        rows.update(state=Work.State.RUNNING, lease=work.lease, attempts=1, due_at=timezone.now() + LEASE)
    return list(rows.select_related("document").defer("document__gold", "document__metadata").order_by("pk"))


def _waiting(run: Run) -> int:
    return total(run.work_tallies.filter(state=Work.State.WAITING))


def leased(work: Work, companions: Sequence[Work]) -> QuerySet[Work]:
    """Those of the companions that this worker still holds."""
    ids = [each.pk for each in companions]
    return Work.objects.filter(among("pk", ids), state=Work.State.RUNNING, lease=work.lease)


def give_back(work: Work, companions: Sequence[Work], *, to_go_alone: bool) -> None:
    leased(work, companions).update(state=Work.State.WAITING, lease=None, attempts=int(to_go_alone))
