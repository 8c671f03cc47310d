"""Mentions that a person gave another entity type than the run had."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.records import Menu, MenuLine
from pipeline.text.spans import overlap


@dataclass(frozen=True, slots=True)
class TypeChange:
    was: ExportItem
    """The rejection in the run's type. It has a proposal with a menu."""
    now: ExportItem
    """The reviewed mention of another type, on the same words."""

    @property
    def menu(self) -> Menu:
        """What the person chose from, where no run of the new type made a menu."""
        listed = (
            self.now.review.shown.get("chosen_from", ()) if self.now.review and not self.now.proposal else ()
        )
        return tuple(MenuLine(code, name, name, 0.0) for code, name in listed)


def type_changes(entry: ExportEntry) -> Iterator[TypeChange]:
    reviewed = [each for each in entry.mentions if each.review] if entry.parts else []
    for was in entry.rejections if reviewed else ():
        others = (
            each for each in reviewed if each.label != was.label and overlap(each.segments, was.segments)
        )
        if was.proposal and was.proposal.menu and (now := next(others, None)):
            yield TypeChange(was, now)
