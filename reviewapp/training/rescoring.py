"""Giving a run's stored records the scores of a new trust model."""

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from pipeline.learning.trust import TrustModel
from reviewapp.certificates.models import Audit
from reviewapp.certificates.sealing import scores_frozen
from reviewapp.runs import record_storage, scheduling
from reviewapp.runs.models import Record, Run, Work
from reviewapp.runs.trust import TRUST_MODEL, trust_by

_BATCH = 1000
_UPDATE = """
    UPDATE runs_record SET trust = scored.trust
    FROM unnest(%s::bigint[], %s::float8[]) scored (id, trust) WHERE runs_record.id = scored.id
"""


def frozen(run: Run) -> bool:
    """An audit's threshold means something only for the scores that it was set on."""
    return scores_frozen(run) or run.audits.filter(state=Audit.State.CERTIFIED).exists()


def rescore(run: Run, model: TrustModel | None) -> None:
    """All scores change at once, or none does. With no model, the run becomes uncalibrated."""
    if frozen(run) or not (model or run.calibrated):
        return
    began = timezone.now()
    unfinished = Q(pk__in=list(run.work.filter(state=Work.State.RUNNING).values_list("pk", flat=True)))
    # The slow part holds no lock, so workers and the desk go on meanwhile.
    scores = _scores(run.records.all(), model)
    with transaction.atomic():
        scheduling.lock(run)
        if frozen(run):
            return
        since = run.work.filter(unfinished | Q(finished_at__gte=began))
        scores |= _scores(run.records.filter(document__in=since.values("document")), model)
        with connection.cursor() as cursor:
            cursor.execute(_UPDATE, [list(scores), list(scores.values())])
        run.calibrated, run.trust_model = bool(model), model and TRUST_MODEL.dump_python(model, mode="json")
        run.save(update_fields=["calibrated", "trust_model"])


def _scores(records: QuerySet[Record], model: TrustModel | None) -> dict[int, float]:
    scores: dict[int, float] = {}
    last = 0
    while rows := list(records.filter(pk__gt=last).only("pk").order_by("pk")[:_BATCH]):
        scores |= {
            row.pk: trust_by(model, record)
            for row, record in zip(rows, record_storage.load(rows), strict=True)
        }
        last = rows[-1].pk
    return scores
