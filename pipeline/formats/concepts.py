"""Reading a vocabulary: the checks that every format's concepts go through."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from pipeline.formats import limits
from pipeline.formats.registry import VOCABULARY_FORMATS, choose
from pipeline.formats.report import FormatError, Report, shown
from pipeline.formats.source import Source, storable
from pipeline.vocabulary import Concept


def read_vocabulary(file: BinaryIO, name: str, report: Report) -> Iterator[Concept]:
    """A seekable file's concepts: at least one, each with a name and a code of its own.

    Rows that share a code are one concept, so the whole file is read before the first is given.
    """
    source = Source(file, storable(name))
    rows: dict[str, list[Concept]] = defaultdict(list)
    places: dict[str, str] = {}
    for place, row in choose(VOCABULARY_FORMATS, source, report).read(source, report):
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
                f"{source.name} has more than the limit of {limits.CONCEPTS:,} concepts. "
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
        raise report.nothing_read(source.name, "concepts")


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
