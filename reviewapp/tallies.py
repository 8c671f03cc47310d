"""Counts of large tables that the database keeps itself, so that no page has to read a million rows.

Each statement on the counted table appends what it changed to a tally table, in its own transaction. So the
sums are exact, and writers never wait for each other. The sweeper folds the rows together.
"""

from collections.abc import Mapping
from typing import Any

from django.apps import apps
from django.db import connection, models
from django.db.models import BaseConstraint, Q, Sum

_FUNCTION = """
    CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'INSERT' THEN {added}; ELSIF TG_OP = 'DELETE' THEN {removed}; ELSE {changed}; END IF;
        RETURN NULL;
    END $$
"""
_TRIGGER = (
    "CREATE TRIGGER {name}_{event} AFTER {event} ON {table} REFERENCING {rows}"
    " FOR EACH STATEMENT EXECUTE FUNCTION {name}()"
)
_APPEND = """
    INSERT INTO {tally} ({columns}, rows) SELECT {columns}, sum(rows)
    FROM ({changes}) changes ({columns}, rows) GROUP BY {columns} HAVING sum(rows) <> 0
"""


class Tally(models.Model):
    """A subclass has the fields that are counted by, under their own names, so the same filters apply."""

    rows = models.BigIntegerField()

    class Meta:
        abstract = True


class Tallied(BaseConstraint):
    """The triggers, declared as a constraint so that migrations carry them. `name` is the tally's table,
    and `by` gives the SQL for each of its columns."""

    def __init__(self, *, name: str, by: Mapping[str, str]) -> None:
        super().__init__(name=name)
        self.by = dict(by)

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        table, values = model._meta.db_table, ", ".join(self.by.values())

        def append(**signs: int) -> str:
            changes = " UNION ALL ".join(
                f"SELECT {values}, {sign} FROM {rows}" for rows, sign in signs.items()
            )
            return _APPEND.format(tally=self.name, columns=", ".join(self.by), changes=changes)

        old, new = "OLD TABLE AS was", "NEW TABLE AS became"
        sums = {"added": append(became=1), "removed": append(was=-1), "changed": append(was=-1, became=1)}
        triggers = (
            _TRIGGER.format(name=self.name, event=event, table=table, rows=rows)
            for event, rows in (("insert", new), ("delete", old), ("update", f"{old} {new}"))
        )
        return "; ".join((_FUNCTION.format(name=self.name, **sums), *triggers, append(**{table: 1})))

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP FUNCTION {self.name} CASCADE; DELETE FROM {self.name}"

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Any row can be counted."""

    def deconstruct(self) -> Any:
        path, arguments, options = super().deconstruct()
        return path, arguments, options | {"by": self.by}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tallied) and (self.name, self.by) == (other.name, other.by)


def counted(where: Q | None = None) -> Sum:
    """On a tally, what `Count("pk", filter=where)` is on its table."""
    return Sum("rows", filter=where, default=0)


def total(tallies: models.QuerySet[Any]) -> int:
    return int(tallies.aggregate(total=counted())["total"])


def fold() -> None:
    with connection.cursor() as cursor:
        for model in apps.get_models():
            for each in (each for each in model._meta.constraints if isinstance(each, Tallied)):
                columns = ", ".join(each.by)
                cursor.execute(f"SELECT count(*) > count(DISTINCT ({columns})) FROM {each.name}")
                if cursor.fetchone()[0]:
                    append = _APPEND.format(tally=each.name, columns=columns, changes="TABLE gone")
                    cursor.execute(
                        f"WITH gone AS (DELETE FROM {each.name} RETURNING {columns}, rows) {append}"
                    )
