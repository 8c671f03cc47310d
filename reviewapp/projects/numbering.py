"""The numbers of a project's runs, audits and experiments. Exports and the activity log cite them."""

from typing import Any

from django.db.models import Manager, Max

from reviewapp.projects.models import LastNumber, Project


def next_number(project: Project, rows: Manager[Any]) -> int:
    """For one more of the project's `rows`: never that of a deleted one. Hold the project's lock."""
    last, _ = LastNumber.objects.get_or_create(project=project, kind=rows.model._meta.model_name)
    last.number = max(last.number, rows.aggregate(highest=Max("number", default=0))["highest"]) + 1
    last.save(update_fields=["number"])
    return last.number
