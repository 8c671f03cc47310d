"""Parquet: the same two tables as CSV, with real lists and types."""

from collections.abc import Iterable
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.formats.writers import tables
from pipeline.formats.writers.entries import ExportEntry
from pipeline.formats.writers.folder import Folder, Shape, TableFile

_GROUP_ROWS = 5_000
_GROUP_CHARACTERS = 8_000_000


def write(entries: Iterable[ExportEntry], folder: Folder) -> None:
    columns = tables.columns(folder)
    files: dict[tuple[str, str], _File] = {}
    for entry in entries:
        for table, row in tables.rows(entry, folder):
            if (table, entry.split) not in files:
                file = _File(folder.part(entry.split, "parquet", table), columns[table])
                files[table, entry.split] = folder.enter_context(closing(file))
            files[table, entry.split].add(row)


class _File:
    def __init__(self, part: TableFile, shapes: dict[str, Shape]) -> None:
        self._part = part
        self._schema = pa.schema({name: _type(shape) for name, shape in shapes.items()})
        self._writer = pq.ParquetWriter(part.path, self._schema, compression="zstd")
        self._rows: list[tables.Row] = []
        self._characters = 0

    def add(self, row: tables.Row) -> None:
        self._rows.append(row)
        self._part.rows += 1
        self._characters += len(row.get("text", ""))
        if len(self._rows) == _GROUP_ROWS or self._characters > _GROUP_CHARACTERS:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        if self._rows:
            self._writer.write_table(pa.Table.from_pylist(self._rows, self._schema))
        self._rows, self._characters = [], 0


def _type(shape: Shape) -> pa.DataType:
    return pa.list_(_type(shape[0])) if isinstance(shape, list) else pa.type_for_alias(shape)
