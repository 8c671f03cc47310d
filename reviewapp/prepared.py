"""Queries that are compiled once, for what every key press runs.

The ORM takes several times longer to build and compile one of these than Postgres takes to answer it.
"""

from collections.abc import Callable
from copy import copy
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connections
from django.db.models import Expression, Field, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class _Slot(Expression):
    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a query set into one that gives its rows.

    It is called once for each set of positional arguments, which may shape the query. Keyword arguments
    reach it as placeholders, so it can only filter by them. For a list, use `conditions.among`.
    A model counts by its primary key, so only its fields that never change may shape the query.
    """

    @lru_cache(maxsize=256)
    def compiled(shape: tuple[Any, ...], names: tuple[str, ...]) -> Any:
        rows = build(*shape, **{name: _Slot(name) for name in names})  # type: ignore[arg-type]
        compiler = rows.query.get_compiler(rows.db)
        return rows, compiler, *compiler.as_sql()

    @wraps(build)
    def run(*shape: Arguments.args, **values: Arguments.kwargs) -> list[Row]:
        rows, compiler, sql, parameters = compiled(shape, tuple(values))
        filled = [values[each.name] if isinstance(each, _Slot) else each for each in parameters]
        rows, compiler = rows.all(), copy(compiler)  # Threads share the originals.
        compiler.connection, compiler.as_sql = connections[rows.db], lambda: (sql, filled)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    return run


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
