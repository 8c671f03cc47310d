from typing import Any

from django import template
from django.db.models import Count, Q

from reviewapp.certificates.models import Audit
from reviewapp.projects.models import Project

register = template.Library()


@register.filter
def exactly(share: float) -> str:
    """As a percentage, with the digits that it has: a promise is never rounded up."""
    return f"{share * 100:g}%"


@register.inclusion_tag("certificates/open.html")
def open_audits(project: Project) -> dict[str, Any]:
    """A notice of each open audit, for those who can answer it."""
    audits = project.audits.filter(state=Audit.State.OPEN).select_related("corpus").order_by("number")
    return {"audits": audits.annotate(unanswered=Count("draws", filter=Q(draws__right=None)))}
