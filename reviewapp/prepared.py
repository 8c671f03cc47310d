"""Queries that are compiled and planned once, for what every key press runs.

The ORM takes several times longer to compile one of these, and Postgres to plan it, than it takes to answer.
So each is a prepared statement with a generic plan: see `addresses.database`.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar

import psycopg
from django.db import connection
from django.db.backends.postgresql.psycopg_any import sql
from django.db.models import Expression, Field, Func, IntegerField, Model, QuerySet
from django.db.models.query import FlatValuesListIterable, ValuesListIterable, get_related_populators

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Counted = TypeVar("Counted", bound=Model)


class _Slot(Expression):
    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that builds a query set, of models or a `values_list`, into one that gives its rows.

    It is called once for each set of positional arguments, which may shape the query. Keyword arguments
    reach it as placeholders, so it can only filter by them. For a list, use `conditions.among`.
    A model counts by its primary key, so only its fields that never change may shape the query.
    """

    @lru_cache(maxsize=256)
    def compiled(shape: tuple[Any, ...], names: tuple[str, ...]) -> _Statement:
        return _Statement(build(*shape, **{name: _Slot(name) for name in names}))  # type: ignore[arg-type]

    @wraps(build)
    def run(*shape: Arguments.args, **values: Arguments.kwargs) -> list[Row]:
        return compiled(shape, tuple(values)).rows(values)

    return run


def execute(statement: str, parameters: Any) -> list[tuple[Any, ...]]:
    """Run SQL as a prepared statement, and give its rows, if it has any."""
    with connection.cursor() as cursor:
        # Django's own cursor writes the parameters into the text, so it can prepare nothing.
        cursor.cursor = psycopg.Cursor(cursor.connection)
        cursor.execute(statement, parameters)
        return list(cursor.fetchall()) if cursor.rownumber is not None else []


def counting(rows: QuerySet[Counted]) -> QuerySet[Counted, int]:
    """The query whose one row is `rows.count()`."""
    return rows.order_by().values_list(Func(template="count(*)", output_field=IntegerField()), flat=True)


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


class _Statement:
    def __init__(self, query: Any) -> None:
        self._compiler = compiler = query.query.get_compiler(query.db)
        text, parameters = compiler.as_sql()
        # Ids stay parameters, so that people share a plan. A partial index needs to see the other constants.
        self._parameters = [
            each if isinstance(each, _Slot) else int(each) for each in parameters if _varies(each)
        ]
        marks = ("%s" if _varies(each) else sql.quote(each).replace("%", "%%") for each in parameters)
        self._text = re.sub("%[%s]", lambda found: next(marks) if found[0] == "%s" else "%%", text)
        self._converters = compiler.get_converters([column for column, _, _ in compiler.select])
        listed: dict[Any, Any] = {ValuesListIterable: tuple, FlatValuesListIterable: itemgetter(0)}
        self._make: Any = listed.get(query._iterable_class) or _model_maker(compiler, query.db)

    def rows(self, values: dict[str, Any]) -> list[Any]:
        filled = [values[each.name] if isinstance(each, _Slot) else each for each in self._parameters]
        rows = execute(self._text, filled)
        return list(map(self._make, self._compiler.apply_converters(rows, self._converters)))


def _varies(parameter: object) -> bool:
    return isinstance(parameter, _Slot | int) and not isinstance(parameter, bool)


def _model_maker(compiler: Any, alias: str) -> Callable[[Sequence[Any]], Any]:
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[place][0].target.attname for place in places]
    related = get_related_populators(compiler.klass_info, compiler.select, alias)  # type: ignore[call-arg]

    def make(row: Sequence[Any]) -> Any:
        instance = model.from_db(alias, names, row[places[0] : places[-1] + 1])
        for populator in related:
            populator.populate(row, instance)
        return instance

    return make
