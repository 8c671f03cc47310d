"""What learning may know of audits."""

from django.db.models import F

from reviewapp.certificates.models import Audit, Draw
from reviewapp.projects.models import Project
from reviewapp.runs.models import Record, Run


def closed_outcomes(project: Project) -> list[tuple[Record, bool]]:
    """Each record that was answered in an audit which has ended, with its run, and whether it was right."""
    draws = Draw.objects.filter(audit__project=project, sealed=False, record__code=F("code"))
    answered = draws.exclude(right=None).select_related("record__run").order_by("pk")
    return [(draw.record, bool(draw.right)) for draw in answered if draw.record]


def scores_frozen(run: Run) -> bool:
    """While an audit of its corpus is open, a run is neither scored again nor re-read."""
    return Audit.objects.filter(corpus=run.corpus_id, state=Audit.State.OPEN).exists()
