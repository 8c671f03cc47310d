"""Tables whose rows the database will not change, and erasure, the one exception."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import BaseConstraint

_CREATE = """
    CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'DELETE' AND current_setting('holdback.erasing', true) = 'on' THEN RETURN OLD; END IF;
        RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
    END $$;
    CREATE TRIGGER {name} BEFORE UPDATE OR DELETE ON {table} FOR EACH ROW EXECUTE FUNCTION {name}()
"""


class AppendOnly(BaseConstraint):
    """A trigger, declared as a constraint so that migrations carry it like any other."""

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        return _CREATE.format(name=self.name, table=schema_editor.quote_name(model._meta.db_table))

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP FUNCTION {self.name} CASCADE"

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Any new row is valid."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AppendOnly) and self.name == other.name


@contextmanager
def erasing() -> Iterator[None]:
    """A transaction in which the database lets decisions be deleted. It never lets them be changed."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL holdback.erasing = 'on'")
        yield
        cursor.execute("SET LOCAL holdback.erasing = 'off'")
