"""What the three checks say."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    PASSED = "passed"
    NOTE = "note"
    UNKNOWN = "unknown"
    """There was nothing to check it on."""
    FINDING = "finding"
    """The only level that fails a check."""


@dataclass(frozen=True, slots=True)
class Remark:
    level: Level
    subject: str
    text: str
    where: str = ""
    """Selects the records that it is about."""
    call: int | None = None
    """A model call that shows it."""


def verdict(subject: str, fault: str, otherwise: str) -> Remark:
    return Remark(Level.FINDING, subject, fault) if fault else Remark(Level.PASSED, subject, otherwise)


def findings(remarks: Iterable[Remark]) -> list[Remark]:
    return [remark for remark in remarks if remark.level is Level.FINDING]
