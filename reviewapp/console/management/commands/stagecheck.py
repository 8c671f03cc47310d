from typing import Any

from reviewapp.console.reporting import CheckCommand
from reviewapp.reports.sheet import sheet_of


class Command(CheckCommand):
    help = "Find layers of a run that do nothing, and verdicts that nothing reads."

    def handle(self, *args: Any, **options: Any) -> None:
        report = self.report(options["project"], options["run"], afresh=True)
        self.conclude(sheet_of(report).stagecheck, options)
