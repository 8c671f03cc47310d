"""Typed values from environment variables. A bad value is refused by name."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from django.core.exceptions import ImproperlyConfigured
from pydantic import PositiveInt, TypeAdapter, ValidationError

from reviewapp.stack.board import Board
from reviewapp.stack.home import Home, read_json


def given() -> dict[str, str]:
    """This process's variables. An empty one counts as unset, but an empty model name means no model."""
    return {name: value for name, value in os.environ.items() if value or name.endswith("_MODEL")}


@dataclass(frozen=True)
class Environment:
    values: Mapping[str, str]

    @classmethod
    def of(cls, home: Home) -> Self:
        """This process's variables, over those that the running stack has published."""
        published = read_json(home.published) if Board(home).supervisor() else None
        return cls((published or {}) | given())

    def text(self, name: str) -> str:
        return self.values.get(name, "").strip()

    def require(self, *names: str, because: str) -> None:
        if absent := [name for name in names if not self.text(name)]:
            raise ImproperlyConfigured(f"{because} is set, so set {' and '.join(absent)} too.")

    def names(self, name: str) -> list[str]:
        return self.text(name).replace(",", " ").split()

    def flag(self, name: str, *, default: bool) -> bool:
        return bool(self._parse(name, bool, "true or false")) if self.text(name) else default

    def count(self, name: str, *, default: int) -> int:
        return self._parse(name, PositiveInt, "a whole number above 0") if self.text(name) else default

    def matching(self, name: str, pattern: str, expected: str) -> str:
        if self.text(name) and not re.fullmatch(pattern, self.text(name)):
            raise ImproperlyConfigured(f"{name} must be {expected}, not {self.text(name)!r}.")
        return self.text(name)

    def _parse(self, name: str, kind: type[int], expected: str) -> int:
        try:
            return TypeAdapter(kind).validate_python(self.text(name))
        except ValidationError:
            raise ImproperlyConfigured(f"{name} must be {expected}, not {self.text(name)!r}.") from None
