"""Keeping the answers of an open audit's records from whoever could audit them, whichever run they are in."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from pipeline.text.spans import Segments, Span, as_segments
from reviewapp.accounts.models import User
from reviewapp.certificates.models import Audit, Draw
from reviewapp.conditions import Where, among
from reviewapp.errors import UserError
from reviewapp.prepared import prepared
from reviewapp.projects.access import Can
from reviewapp.projects.models import Document, Project
from reviewapp.runs.models import Run

_NOT_SEALED = """NOT EXISTS (
    SELECT FROM certificates_draw draw WHERE draw.sealed AND draw.document_id = {0} AND draw.segments = {1}
)"""


def not_sealed() -> Where:
    """For records."""
    return Where(_NOT_SEALED, "document_id", "segments")


def record_is_sealed() -> Exists:
    """For rows that have a `document` and may have a `record`."""
    place = {"document": OuterRef("document"), "segments": OuterRef("record__segments")}
    return Exists(Draw.objects.filter(sealed=True, **place))


def sealed_places(documents: Collection[int]) -> set[tuple[int, Segments]]:
    return {(document, as_segments(segments)) for document, segments in _sealed(documents=list(documents))}


@prepared
def _sealed(*, documents: list[int]) -> QuerySet[Draw, Any]:
    return Draw.objects.filter(among("document", documents), sealed=True).values_list("document", "segments")


def blinding(user: User, project: Project, corpora: Collection[int] = ()) -> Audit | None:
    """An open audit that this person could answer, in these corpora or else in any."""
    audits = project.audits.filter(
        state=Audit.State.OPEN,
        project__memberships__user=user,
        project__memberships__role__in=Can.REVIEW.value,
    )
    return (audits.filter(corpus__in=corpora) if corpora else audits).first()


def refuse_if_sealed(document: Document, stretch: Span) -> None:
    """Text is not complete while some of its mentions are hidden."""
    for draw in Draw.objects.filter(document=document, sealed=True).select_related("audit"):
        if stretch[0] <= draw.segments[0][0] < stretch[1]:
            raise UserError(
                f"This text has a mention that is hidden while audit {draw.audit.number} is open. "
                "It can be marked complete once the lead has closed the audit."
            )


def scores_frozen(run: Run) -> bool:
    """While an audit of its corpus is open, a run is neither scored again nor re-read."""
    return Audit.objects.filter(corpus=run.corpus_id, state=Audit.State.OPEN).exists()
