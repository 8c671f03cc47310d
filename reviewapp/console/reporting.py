"""What the report's commands share: naming a run, and printing a check."""

import json
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from django.core.management import BaseCommand, CommandError

from pipeline import formats
from pipeline.formats.native import GIVEN_NOTE
from pipeline.measure.findings import Remark, findings
from reviewapp.console.arguments import listed, project_called
from reviewapp.errors import UserError
from reviewapp.projects.models import Project
from reviewapp.reports import measuring
from reviewapp.reports.models import Report
from reviewapp.runs.models import Run

Item = TypeVar("Item")


class RunCommand(BaseCommand):
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", metavar="ID", help="its number or name; needed if several have runs")
        parser.add_argument("--run", metavar="N", type=int, help="by default the newest that is not a repeat")

    def report(self, project: str | None, number: int | None, *, afresh: bool = False) -> Report:
        try:
            return measuring.measured_now(_run(_project(project), number), afresh=afresh)
        except UserError as error:
            raise CommandError(str(error)) from error


class CheckCommand(RunCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print the remarks as JSON")

    def conclude(self, remarks: Sequence[Remark], options: dict[str, Any], **more: Any) -> None:
        if options["json"]:
            self.stdout.write(json.dumps({**more, "remarks": [asdict(each) for each in remarks]}, indent=2))
        else:
            self.stdout.write(
                "\n".join(f"{each.level.upper():<8} {each.subject}: {each.text}" for each in remarks)
            )
        if found := findings(remarks):
            raise CommandError(f"Findings: {'; '.join(dict.fromkeys(each.subject for each in found))}.")


def read_file(
    command: BaseCommand, path: Path, reader: Callable[[BinaryIO, str, formats.Report], Iterable[Item]]
) -> list[Item]:
    report = formats.Report()
    try:
        with path.open("rb") as file:
            items = list(reader(file, path.name, report))
    except OSError as error:
        raise CommandError(f"Cannot open {path}: {error.strerror}.") from error
    except formats.FormatError as error:
        raise CommandError(str(error)) from error
    for line in report.problem_lines():
        command.stderr.write(f"{path.name}, {line}", style_func=str)
    if GIVEN_NOTE in report.notes:
        command.stderr.write(f"{path.name}: {GIVEN_NOTE}", style_func=str)
    return items


def _project(wanted: str | None) -> Project:
    projects = Project.objects.filter(runs__isnull=False).distinct().order_by("pk")
    if not projects:
        raise UserError("No project has a run yet.")
    if wanted is not None:
        return project_called(wanted, projects, "There are runs in")
    if len({each.home_id for each in projects}) > 1:
        raise UserError(f"Name one project with --project. These have runs: {listed(projects)}.")
    return projects[0]


def _run(project: Project, number: int | None) -> Run:
    runs = project.runs.order_by("-number")
    of_any_type = Run.objects.filter(project__in=project.types, number=number or 0)
    if run := (runs.filter(repeat_of=None) if number is None else of_any_type).first():
        return run
    raise UserError(f"{project} has no run {number}. Its newest is run {runs[0].number}.")
