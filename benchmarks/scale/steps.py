"""The steps of `scale` that need Django. Each runs inside the instance."""

from typing import Any

from benchmarks.shared import drawn
from benchmarks.shared.steps import annotator_sessions, session_of
from reviewapp.console import headless
from reviewapp.reports import measuring
from reviewapp.runs.models import Run


def filled(records: int, annotators: int) -> Any:
    user = headless.administrator()
    project = drawn.run_of(user, "Drawn at random", records).project
    return project.pk, session_of(user), annotator_sessions(project, annotators)


def report(project_id: int) -> None:
    measuring.measured_now(Run.objects.get(project=project_id))
