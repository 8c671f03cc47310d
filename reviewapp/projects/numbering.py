"""The numbers of a project's runs, audits and experiments. Exports and the activity log cite them."""

from typing import Any

from django.db.models import Manager, Max

from reviewapp.projects.models import LastNumber, Project


def next_number(project: Project, rows: Manager[Any]) -> int:
    """For one more of the project's `rows`: never that of a deleted one, nor of another entity type's."""
    numbers, kind = LastNumber.objects.select_for_update(), rows.model._meta.model_name
    last, _ = numbers.get_or_create(project_id=project.home_id, kind=kind)
    of_every_type = rows.model.objects.filter(project__in=project.types)
    last.number = max(last.number, of_every_type.aggregate(highest=Max("number", default=0))["highest"]) + 1
    last.save(update_fields=["number"])
    return last.number
