"""brat standoff: a text file, and beside it an `.ann` file with a line a mark."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pipeline.attribute import as_choices
from pipeline.documents import Annotation, Document
from pipeline.formats import plain
from pipeline.formats.mentions import MentionCheck, coded, joined
from pipeline.formats.report import FormatError, Report, shown
from pipeline.formats.source import Source, storable
from pipeline.text.spans import Segments, as_segments, quote_of

_SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,12} \d{1,12}(?:; ?\d{1,12} \d{1,12})*) *(?:\t(.*))?", re.DOTALL)
_CODE = re.compile(r"N\S*\t\S+ (\S+) ([^\t]+)")
_DENIAL = re.compile(r"[AM]\S*\t(?i:negat(?:ion|ed)|denied) (\S+)(?: (?i:true|yes))?\s*")
_ATTRIBUTE = re.compile(r"[AM]\S*\t(\S+) (\S+) (\S+)\s*")
_EVENT = re.compile(r"(E\S*)\t\S+:(T\S*)")
_UNUSED = re.compile(r"[AMRE#*]\S*\t")


@dataclass(slots=True)
class _Marks:
    spans: list[tuple[str, str, str, Segments, str]] = field(default_factory=list)
    """Place, id, type, segments and quote."""
    codes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    denied: set[str] = field(default_factory=set)
    attributes: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    unreadable: int = 0


def recognises(source: Source) -> bool:
    return source.suffix == ".ann"


def read_documents(source: Source, report: Report) -> Iterator[tuple[str, Document]]:
    if source.companion is None:
        raise FormatError(f"{source.name} needs its text, {source.stem}.txt. Send both, or a ZIP of both.")
    with source.companion.open() as stream:
        text = plain.text_of(Source(stream, storable(source.companion.name)))
    marks = _marks(source, report)
    # Git and editors turn line ends into CRLF after a text was marked. The offsets tell whether they count.
    text = max(
        dict.fromkeys((text, text.replace("\r\n", "\n"))),
        key=lambda each: sum(quote_of(each, segments) == quote for *_, segments, quote in marks.spans),
    )
    check = MentionCheck(storable(text), report, source.keep_misplaced, lost=marks.unreadable)
    mentions = []
    for place, name, label, segments, quote in marks.spans:
        mention = Annotation(
            segments, denied=name in marks.denied, label=label, attributes=as_choices(marks.attributes[name])
        )
        if checked := check(coded(mention, "|".join(marks.codes[name])), joined(quote, segments), place):
            mentions.append(checked)
    yield "the file", Document(source.key, text, tuple(mentions), source.metadata, lost=check.lost)


def _marks(source: Source, report: Report) -> _Marks:
    marks, triggers = _Marks(), {}
    for number, raw in enumerate(source.lines(), 1):
        place, line = f"line {number}", raw.rstrip("\r\n")
        if span := _SPAN.fullmatch(line):
            segments = as_segments(sorted([*map(int, part.split())] for part in span[3].split(";")))
            marks.spans.append((place, span[1], span[2], segments, (span[4] or "").rstrip("\t")))
        elif code := _CODE.match(line):
            marks.codes[code[1]].append(code[2])
        elif denial := _DENIAL.fullmatch(line):
            marks.denied.add(denial[1])
        elif attribute := _ATTRIBUTE.fullmatch(line):
            marks.attributes[attribute[2]][attribute[1]] = attribute[3]
        elif event := _EVENT.match(line):
            triggers[event[1]] = event[2]
        elif line.strip() and not _UNUSED.match(line):
            marks.unreadable += 1
            report.skip(place, f"{shown(line)} is no line of brat's format, whose fields are parted by tabs")
    marks.denied |= {trigger for event, trigger in triggers.items() if event in marks.denied}
    for event, trigger in triggers.items():
        marks.attributes[trigger] |= marks.attributes[event]
    return marks
