"""Reading a vocabulary: the checks that every format's concepts go through."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

from pipeline.formats import limits
from pipeline.formats.files import File, held
from pipeline.formats.registry import VOCABULARY_FORMATS
from pipeline.formats.report import FormatError, Report, shown
from pipeline.formats.source import Choices, PreviewLimitReached, storable
from pipeline.formats.walking import Walk, named
from pipeline.vocabulary import Concept

_GLANCE_ROWS = 500


def read_vocabulary(file: BinaryIO, name: str, report: Report) -> Iterator[Concept]:
    """`read_vocabulary_files` for one seekable file, which stays open."""
    yield from read_vocabulary_files([held(file, name)], report)


def read_vocabulary_files(
    files: Sequence[File],
    report: Report,
    *,
    choices: Choices | None = None,
    glance: bool = False,
    on_row: Callable[[], None] = lambda: None,
) -> Iterator[Concept]:
    """The files' concepts: at least one, each with a name and a code of its own.

    Rows that share a code are one concept, so everything is read before the first is given.
    """
    read = Walk(VOCABULARY_FORMATS, choices or Choices(), glance=glance).read(files, report)
    rows: dict[str, list[Concept]] = defaultdict(list)
    places: dict[str, str] = {}
    for place, row in _opening(read) if glance else read:
        on_row()
        if fault := _fault(row):
            report.skip(place, fault)
            continue
        text = "".join((row.code, row.definition, *row.names, *row.alt_codes, *row.parents, *row.successors))
        if storable(text) != text:
            report.warn(place, "a NUL or half of a surrogate pair cannot be stored, and became U+FFFD")
        code = storable(row.code)
        rows[code].append(row)
        places.setdefault(code, place)
        if len(rows) > limits.CONCEPTS:
            raise FormatError(
                f"{named(files)} has more than the limit of {limits.CONCEPTS:,} concepts. "
                "Keep only the part that the project needs."
            )
    report.version = storable(report.version)[: limits.ID_CHARACTERS]
    empty = True
    for code, parts in rows.items():
        if concept := _merged(code, parts):
            empty = False
            if not any(part.name for part in parts):
                cause = f"the concept {shown(code)} has no preferred name, so {shown(concept.name)} is used"
                report.warn(places[code], cause)
            yield concept
        else:
            report.skip(places[code], f"the concept {shown(code)} has no name")
    if empty:
        raise report.nothing_read(named(files), "concepts")


def _opening(rows: Iterator[tuple[str, Concept]]) -> Iterator[tuple[str, Concept]]:
    seen = False
    with suppress(PreviewLimitReached):
        for row in islice(rows, _GLANCE_ROWS):
            seen = True
            yield row
        return
    if not seen:
        raise PreviewLimitReached


def _fault(row: Concept) -> str:
    if not row.code:
        return f"the concept {shown(row.name)} has no code"
    if max(map(len, (row.code, *row.alt_codes, *row.parents, *row.successors))) > limits.ID_CHARACTERS:
        return f"a code of {shown(row.code)} is over the limit of {limits.ID_CHARACTERS} characters"
    if max(map(len, row.names)) > limits.NAME_CHARACTERS:
        return f"a name of {shown(row.code)} is over the limit of {limits.NAME_CHARACTERS:,} characters"
    return ""


def _merged(code: str, rows: Sequence[Concept]) -> Concept | None:
    # Beside current rows, a retired row is a name that was withdrawn from a current concept.
    rows = [row for row in rows if row.active] or rows
    names = _once([*(row.name for row in rows), *(name for row in rows for name in row.synonyms)])
    if not names:
        return None
    return Concept(
        code=code,
        name=names[0],
        synonyms=names[1:],
        alt_codes=_once((other for row in rows for other in row.alt_codes), but=code),
        parents=_once((other for row in rows for other in row.parents), but=code),
        definition=storable(next((row.definition for row in rows if row.definition), "")),
        active=rows[0].active,
        successors=_once((other for row in rows for other in row.successors), but=code),
    )


def _once(values: Iterable[str], but: str = "") -> tuple[str, ...]:
    return tuple(value for value in dict.fromkeys(map(storable, values)) if value and value != but)
