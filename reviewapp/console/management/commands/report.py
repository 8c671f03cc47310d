import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from reviewapp.console.reporting import RunCommand
from reviewapp.reports.sheet import comparison, sheet_of


class Command(RunCommand):
    help = "Print a run's report as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--against", metavar="N", type=int, help="add a paired bootstrap against run N")

    def handle(self, *args: Any, **options: Any) -> None:
        report = self.report(options["project"], options["run"])
        values = sheet_of(report).as_json()
        if options["against"] is not None:
            compared = comparison(report, self.report(options["project"], options["against"]))
            values["comparison"] = compared and asdict(compared)
        self.stdout.write(json.dumps(values, indent=2))
