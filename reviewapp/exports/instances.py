"""Model instances for reading only, made without Django's set-up of each field: a quarter of an export."""

from collections.abc import Collection
from typing import TypeVar

import orjson
from django.db.models import JSONField, Model, QuerySet
from django.db.models.base import ModelState

from reviewapp.exports.evidence import raw

Row = TypeVar("Row", bound=Model)


def instances(rows: QuerySet[Row], defer: Collection[str] = ()) -> list[Row]:
    """The same as `list(rows.defer(*defer))`, annotations included."""
    model, database = rows.model, rows.db
    fields = [field for field in model._meta.concrete_fields if field.name not in defer]
    json = [field.attname for field in fields if isinstance(field, JSONField)]
    plain = [*(field.attname for field in fields if field.attname not in json), *rows.query.annotations]
    names, made = [*plain, *json], []
    for values in rows.values_list(*plain, *map(raw, json)):
        row, state = model.__new__(model), ModelState()
        state.adding, state.db = False, database
        row.__dict__ = attributes = dict(zip(names, values, strict=True))
        attributes["_state"] = state
        for name in json:
            attributes[name] = attributes[name] and orjson.loads(attributes[name])
        made.append(row)
    return made
