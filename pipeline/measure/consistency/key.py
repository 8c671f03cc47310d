"""An answer key that allows for more than one fair reading of a text."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.measure.consistency.places import as_item, spelling


@dataclass(frozen=True, slots=True)
class KeyEntry:
    names: tuple[str, ...]
    """Any one of them will do."""
    optional: bool = False
    """Listing it is right, and leaving it out is not wrong."""

    def fits(self, item: str) -> bool:
        return spelling(item) in map(spelling, self.names)

    def __str__(self) -> str:
        return "? " * self.optional + " | ".join(self.names)


def read_key(written: str) -> tuple[KeyEntry, ...]:
    """One entry a line. `|` separates alternatives, and a leading `?` makes the entry optional."""
    entries = (
        KeyEntry(tuple(filter(None, map(as_item, line.removeprefix("?").split("|")))), line.startswith("?"))
        for line in map(str.strip, written.splitlines())
    )
    return tuple(dict.fromkeys(entry for entry in entries if entry.names))


def in_key(key: Sequence[KeyEntry], item: str) -> bool:
    return any(entry.fits(item) for entry in key)
