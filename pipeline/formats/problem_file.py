"""Every problem of an import as CSV, since a report holds only the first ones in memory."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, cast

from pipeline.formats import limits
from pipeline.formats.report import Problem, Report
from pipeline.formats.source import storable
from pipeline.formats.writers.delimited import as_text


class FiledReport(Report):
    def __init__(self, file: io.TextIOWrapper) -> None:
        super().__init__()
        self._file, self._rows = file, csv.writer(file)
        self._rows.writerow(("place", "cause", "result"))

    def add(self, problem: Problem) -> None:
        super().add(problem)
        if self.problem_count <= limits.FILED_PROBLEMS:
            # Either may begin with the name of a file.
            cells = (_as_text(problem.place), _as_text(problem.cause))
            self._rows.writerow((*cells, problem.result))

    def csv(self) -> IO[bytes]:
        """From its start, once reading has ended."""
        self._file.seek(0)
        return cast(IO[bytes], self._file.buffer)


@contextmanager
def filed_report() -> Iterator[FiledReport]:
    with io.TextIOWrapper(TemporaryFile(), "utf-8-sig", newline="") as file:
        yield FiledReport(file)


def _as_text(cell: str) -> str:
    return storable(as_text(cell))
