"""The run that an address names, for a visitor whose role allows it."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from reviewapp.projects.access import Can, member
from reviewapp.projects.models import Membership
from reviewapp.runs.models import Run


def run_of(
    request: HttpRequest, project_id: int, number: int, can: Can = Can.EXPORT
) -> tuple[Membership, Run]:
    membership = member(request, project_id, can)
    runs = membership.project.runs.select_related("corpus", "vocabulary", "vectors", "started_by")
    return membership, get_object_or_404(runs, number=number)
