"""What learning may know of audits."""

from django.db.models import F

from pipeline.measure.certificate import is_right
from reviewapp.certificates.models import Draw
from reviewapp.projects.models import Document, Project
from reviewapp.review.live_decisions import LiveDecisions, live_decisions_by_document
from reviewapp.runs.models import Record


def closed_outcomes(project: Project) -> list[tuple[Record, bool]]:
    """Each record that was answered in an audit which has ended, with its run, and whether it was right.

    An answer that has since been undone, disputed or overturned is left out.
    """
    draws = Draw.objects.filter(audit__project=project, sealed=False, record__code=F("code"))
    answered = draws.exclude(right=None).select_related("record__run").order_by("pk")
    decided = live_decisions_by_document(
        project, list(Document.objects.filter(pk__in=answered.values("document")).only("pk"))
    )
    return [
        (draw.record, bool(draw.right))
        for draw in answered
        if draw.record and _stands(draw, decided[draw.document_id])
    ]


def _stands(draw: Draw, live: LiveDecisions) -> bool:
    decision = live.places.get(draw.claim.segments)
    if decision is None or live.dispute(decision):
        return False
    said = (each.as_annotation() for each in decision.resulting)
    return draw.right == any(is_right(draw.claim, each) for each in said)
