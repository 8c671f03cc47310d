"""What a run's model calls and its reviewers' decisions cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from django.db.models import Aggregate, Count, FloatField, Q, Sum

from pipeline.measure.ledger import LayerCost
from pipeline.measure.tags import Layer
from reviewapp.projects.models import Project
from reviewapp.review.models import Decision
from reviewapp.runs.models import Run

_DECISIONS_FOR_PACE = 1000


@dataclass(frozen=True, slots=True)
class ReviewPace:
    seconds: float
    """The median for a decision made on its own."""
    decisions: int


class _P95(Aggregate):
    template = "percentile_cont(0.95) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = FloatField()


def of_calls(run: Run) -> dict[str, LayerCost]:
    """A reused call counts as it did when it was made."""
    rows = run.calls.values_list("purpose").annotate(
        calls=Count("pk"),
        failed=Count("pk", filter=~Q(cause="")),
        tokens=Sum("prompt_tokens") + Sum("reply_tokens"),
        spent=Sum("seconds"),
        p95=_P95("seconds"),
    )
    return {purpose: LayerCost(*figures) for purpose, *figures in rows}


def of_person(seconds: Sequence[float | None]) -> dict[str, LayerCost]:
    """One value a decision. One that was imported or copied has no time."""
    timed = [each for each in seconds if each is not None]
    total, p95 = (sum(timed), float(np.percentile(timed, 95))) if timed else (None, None)
    return {Layer.PERSON.value: LayerCost(len(seconds), 0, None, total, p95)} if seconds else {}


def pace(project: Project) -> ReviewPace | None:
    single = Decision.objects.filter(project=project, kind=Decision.Kind.MENTIONS, way=Decision.Way.SINGLE)
    timed = single.filter(seconds__isnull=False).order_by("-pk").values_list("seconds", flat=True)
    latest = [each or 0.0 for each in timed[:_DECISIONS_FOR_PACE]]
    return ReviewPace(median(latest), len(latest)) if latest else None
