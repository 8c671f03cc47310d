"""The models' own field rules, for services that are called without a form."""

from django.core.exceptions import ValidationError
from django.db.models import Model

from reviewapp.errors import UserError


def check_fields(row: Model, *names: str) -> None:
    try:
        row.clean_fields(exclude={field.name for field in row._meta.fields} - set(names))
    except ValidationError as error:
        name, (message, *_) = next(iter(error.message_dict.items()))
        label = next(field.verbose_name for field in row._meta.fields if field.name == name)
        raise UserError(f"{label.capitalize()}: {message}") from error
