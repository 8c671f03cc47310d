"""Filters written in SQL, for the subqueries that every key press runs.

The ORM takes longer to build an `Exists` than Postgres takes to answer it.
"""

from string import Formatter
from typing import Any

from django.db.models import BooleanField, Func


class Where(Func):
    """`Where("EXISTS (... WHERE record_id = {0} AND user_id = {1})", "pk", user.pk)`.

    As in any `Func`, a string names a field, and anything else is passed as a parameter.
    """

    output_field = BooleanField()

    def __init__(self, sql: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.sql = sql

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> Any:
        compiled = [compiler.compile(each) for each in self.get_source_expressions()]
        order = [int(field) for _, field, _, _ in Formatter().parse(self.sql) if field]
        parameters = tuple(parameter for n in order for parameter in compiled[n][1])
        return f"({self.sql.format(*(sql for sql, _ in compiled))})", parameters


def among(field: str, values: Any) -> Where:
    """Like `__in`, with the list as one parameter."""
    return Where("{0} = ANY({1})", field, values)


def of_type(project_id: int, column: str = "project_id") -> Where:
    """A condition that no index serves. For a few documents' rows, which their own index finds faster."""
    return Where("{0} + 0 = {1}", column, project_id)
