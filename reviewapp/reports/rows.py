"""Collecting a report's rows: each is counted in the census, and stored for the page that lists them."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from psycopg.types.json import Jsonb

from pipeline.measure.census import CensusTaker
from pipeline.measure.tags import TagFamily
from pipeline.measure.todo import TodoList
from reviewapp.reports.models import Report, Row

_COPY = f"COPY {Row._meta.db_table} (report_id, document_id, record_id, profile, wording, detail) FROM STDIN"


def said(quote: str, codes: Sequence[str], note: str = "") -> dict[str, Any]:
    """Somebody's version of a mention, to show beside the run's. The note stands in for missing codes."""
    return {"quote": quote, "codes": list(codes), "note": note}


class Rows:
    def __init__(self, report: Report) -> None:
        self.taker = CensusTaker()
        self.todo = TodoList()
        self.withheld: set[int] = set()
        """Held-out documents stay off the to-do list, whose fixes would fit the next run to them."""
        self._report = report
        self._waiting: list[tuple[object, ...]] = []
        report.rows.all().delete()

    def add(
        self,
        document: int,
        record: int | None,
        tags: frozenset[str],
        wording: str = "",
        words: str = "",
        chosen: Sequence[str] = (),
        **detail: Any,
    ) -> None:
        """`chosen` is the codes that a person gave the words."""
        if document in self.withheld:
            tags = frozenset(tag for tag in tags if not tag.startswith(TagFamily.TODO("")))
        else:
            self.todo.add(wording, words, tags, chosen)
        stored = Jsonb({name: value for name, value in detail.items() if value})
        self._waiting.append((self._report.pk, document, record, self.taker.add(tags), wording, stored))

    def flush(self) -> None:
        with connection.cursor() as cursor, cursor.copy(_COPY) as copy:
            for row in self._waiting:
                copy.write_row(row)
        self._waiting.clear()
