"""Documents and concepts from rows of cells, whatever kind of file the rows came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import fmean

from pipeline.documents import Document
from pipeline.formats import columns
from pipeline.formats.columns import Role, split_list, truth
from pipeline.formats.report import FormatError, Report, listed, shown
from pipeline.formats.source import Source
from pipeline.vocabulary import Concept

Row = tuple[str, list[str]]
"""A place in the file, and the cells there."""

OPENING_ROWS = 50
_PROSE_WORDS = 5


@dataclass(slots=True)
class _Table:
    header: list[str]
    roles: dict[Role, int]
    opening: list[list[str]]
    rows: Iterator[Row]

    def lacks(self, source: Source, what: str, role: Role) -> FormatError:
        found = listed([heading for heading in self.header if heading])
        return FormatError(
            f"{source.name} has no column that could be {what}. The columns found are {found}. "
            f'Put the heading "{role}" above the right one.'
        )

    def describe(self) -> str:
        used = ", ".join(f"{shown(self.header[at])} as {role}" for role, at in self.roles.items())
        return f"Columns read: {used}."


def header_strength(cells: Sequence[str], headings: columns.Headings) -> tuple[int, int]:
    """How much a row looks like a header: by the headings that we know, then by its short cells."""
    short = sum(0 < len(cell.split()) < _PROSE_WORDS for cell in cells)
    return len(columns.assign(cells, headings)), short


def header_position(rows: Sequence[Sequence[str]], headings: columns.Headings) -> int:
    """Which of the opening rows is the header. Titles and notes may stand above it."""
    widths = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    known = [len(columns.assign(cells, headings)) for cells in rows]
    usual = max((width for width in widths if width), key=widths.count, default=0)
    first_full = next(at for at, width in enumerate(widths) if width >= usual)
    # Below the first full row, a familiar word alone, or beside a sentence, is a value and no heading.
    terse = [all(len(cell.split()) < _PROSE_WORDS for cell in cells) for cells in rows]
    candidates = [
        at for at, count in enumerate(known) if (count > 0 if at <= first_full else count > 1 and terse[at])
    ]
    return max(candidates, key=lambda at: (known[at], widths[at]), default=first_full)


def read_documents(rows: Iterator[Row], source: Source, report: Report) -> Iterator[tuple[str, Document]]:
    table = _table(rows, columns.CORPUS, source, report)
    if Role.TEXT not in table.roles:
        table.roles[Role.TEXT] = _prose_column(table, source)
    report.notes.append(table.describe())
    text, identifier = table.roles[Role.TEXT], table.roles.get(Role.ID)
    extras = _extra_columns(table)
    for number, (place, cells) in enumerate(table.rows, 1):
        name = f"{source.stem}-{number}" if identifier is None else cells[identifier].strip()
        metadata = {key: value for key, at in extras.items() if (value := cells[at].strip())}
        yield place, Document(name, cells[text], metadata=metadata)


def read_concepts(rows: Iterator[Row], source: Source, report: Report) -> Iterator[tuple[str, Concept]]:
    table = _table(rows, columns.VOCABULARY, source, report)
    for role in (Role.CODE, Role.NAME):
        if role not in table.roles:
            raise table.lacks(source, f"the concepts' {role}s", role)
    report.notes.append(table.describe())
    if unused := _extra_columns(table):
        report.notes.append(f"Columns not read: {listed(list(unused))}.")
    for place, cells in table.rows:
        if concept := _concept({role: cells[at].strip() for role, at in table.roles.items()}, place, report):
            yield place, concept


def _concept(row: dict[Role, str], place: str, report: Report) -> Concept | None:
    flags = {}
    for role, default in ((Role.ACTIVE, True), (Role.RETIRED, False), (Role.PREFERRED, False)):
        flags[role] = truth(row.get(role), default=default)
        if flags[role] is None:
            report.skip(place, f"{role} is {shown(row[role])}, not true or false")
            return None
    name, synonyms = row[Role.NAME], split_list(row.get(Role.SYNONYMS, ""))
    if Role.PREFERRED in row and not flags[Role.PREFERRED]:
        name, synonyms = "", (name, *synonyms)
    return Concept(
        code=row[Role.CODE],
        name=name,
        synonyms=synonyms,
        alt_codes=split_list(row.get(Role.ALT_CODES, "")),
        parents=split_list(row.get(Role.PARENTS, "")),
        definition=row.get(Role.DEFINITION, ""),
        active=bool(flags[Role.ACTIVE] and not flags[Role.RETIRED]),
        successors=split_list(row.get(Role.SUCCESSORS, "")),
    )


def _table(rows: Iterator[Row], headings: columns.Headings, source: Source, report: Report) -> _Table:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    opening = list(islice(filled, OPENING_ROWS))
    if not opening:
        raise report.nothing_read(source.name, "rows")
    at = header_position([cells for _, cells in opening], headings)
    header = [cell.strip() for cell in opening[at][1]]
    if at:
        report.notes.append(f"The header is on {opening[at][0]}; what stands above it was not read.")
    below = opening[at + 1 :]
    body = _body(chain(below, filled), header, report)
    return _Table(header, columns.assign(header, headings), [cells for _, cells in below], body)


def _body(rows: Iterator[Row], header: list[str], report: Report) -> Iterator[Row]:
    width = len(header)
    for place, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            cause = f"the row has {len(cells)} cells and the header {width}"
            report.skip(place, f"{cause}; a cell that holds the separator needs quotation marks")
        elif [cell.strip("\ufeff \t") for cell in cells] == header:
            report.skip(place, "the row repeats the header")
        else:
            yield place, cells + [""] * (width - len(cells))


def _prose_column(table: _Table, source: Source) -> int:
    """With no familiar heading, the text is the column of sentences, if there is just one."""
    prose = [
        at
        for at, heading in enumerate(table.header)
        if 0 < len(heading.split()) < _PROSE_WORDS
        and at not in table.roles.values()
        and fmean([len(cells[at].split()) for cells in table.opening if at < len(cells)] or [0])
        >= _PROSE_WORDS
    ]
    if len(prose) != 1:
        raise table.lacks(source, "the text", Role.TEXT)
    return prose[0]


def _extra_columns(table: _Table) -> dict[str, int]:
    extras: dict[str, int] = {}
    for at, heading in enumerate(table.header):
        if heading and at not in table.roles.values():
            extras[f"{heading} (column {at + 1})" if heading in extras else heading] = at
    return extras
