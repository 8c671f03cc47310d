from typing import Any

from django import template

from reviewapp.projects.models import Project
from reviewapp.review import document_counts

register = template.Library()


@register.inclusion_tag("runs/_document_gaps.html")
def document_gaps(project: Project) -> dict[str, Any]:
    """A notice of the documents that are uncoded, failed or without any record, if there are any."""
    return {"documents": document_counts.of_project(project)}
