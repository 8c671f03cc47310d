from typing import Any

from reviewapp.console.reporting import CheckCommand
from reviewapp.reports.sheet import sheet_of


class Command(CheckCommand):
    help = "Compare what a run declared with what it received."

    def handle(self, *args: Any, **options: Any) -> None:
        report = self.report(options["project"], options["run"], afresh=True)
        self.conclude(sheet_of(report).crosscheck, options)
