"""A corpus's documents as rows of the spreadsheet that they came from."""

import re
from collections.abc import Iterable, Sequence

from pipeline.formats.columns import ColumnRole
from reviewapp.projects import metadata
from reviewapp.projects.models import Corpus, Document, Upload
from reviewapp.results.sheets import Cell
from reviewapp.review.live_decisions import LiveDecisions
from reviewapp.review.models import Decision

# Only what Excel shows just as it is written: "007" and "250.0" are codes.
_NUMBER = re.compile(r"0|-?[1-9]\d{0,10}|(?=.{3,11}$)-?(0|[1-9]\d*)\.\d*[1-9]", re.ASCII)


class OwnColumns:
    """Those of the first file, then any that later ones added. Other corpora get an id, metadata and text."""

    def __init__(self, corpus: Corpus) -> None:
        uploads = list(corpus.uploads.filter(state=Upload.State.DONE, added__gt=0).order_by("pk"))
        self.skipped = sum(each.report.skipped for each in uploads)
        tables = [each for each in uploads if each.report.tabular]
        roles = tables[0].report.roles if tables else {ColumnRole.ID: "id", ColumnRole.TEXT: "text"}
        self._code_columns = {each.code_column for each in tables} - {""}
        self._columns: list[tuple[str, ColumnRole | None]] = [("id", ColumnRole.ID)]
        if tables:
            role_of = {name: ColumnRole(role) for role, name in roles.items()}
            self._columns = [(name, role_of.get(name)) for name in tables[0].report.columns]
        for upload in tables[1:]:
            self._add(name for name in upload.report.columns if name not in upload.report.roles.values())
        self._names = metadata.names([corpus])
        self._add(self._names)
        if not tables:
            self._columns.append(("text", ColumnRole.TEXT))

    @property
    def headings(self) -> list[tuple[str, int]]:
        """Each with its width."""
        return [(name, 60 if role is ColumnRole.TEXT else 14) for name, role in self._columns]

    @property
    def has_id(self) -> bool:
        return any(role is ColumnRole.ID for _, role in self._columns)

    def cells(self, document: Document, decided: Sequence[LiveDecisions]) -> list[Cell]:
        """`decided` has the document's decisions of every entity type."""
        by_role = {ColumnRole.ID: document.key, ColumnRole.TEXT: document.text}
        # A project spells a heading as its first file did.
        respelt = {name.lower(): value for name, value in document.metadata.items()}
        cells: list[Cell] = []
        for name, role in self._columns:
            if role:
                cells.append(by_role[role])
            elif name in self._code_columns and name not in document.metadata:
                cells.append("|".join(_imported_codes(document, decided)))
            else:
                is_exact = name in self._names
                cells.append(
                    _as_written(document.metadata.get(name) if is_exact else respelt.get(name.lower()))
                )
        return cells

    def _add(self, names: Iterable[str]) -> None:
        names = list(names)
        have = {name for name, role in self._columns if not role}
        spelt_otherwise = {name.lower() for name in have.difference(names)}
        self._columns += [
            (name, None) for name in names if name not in have and name.lower() not in spelt_otherwise
        ]


def _as_written(value: str | None) -> Cell:
    return float(value) if value and _NUMBER.fullmatch(value) else value


def _imported_codes(document: Document, decided: Sequence[LiveDecisions]) -> list[str]:
    """The file's own column of codes became gold, or decisions."""
    if document.gold is not None:
        return [code for mention in document.gold for code in mention["codes"]]
    rows = (row for live in decided for row in live.decisions if row.way == Decision.Way.IMPORT)
    return [code for row in rows for mention in row.resulting for code in mention.codes]
