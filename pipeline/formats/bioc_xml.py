"""BioC XML, a document at a time. No DTD is fetched, and no entity is expanded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pipeline.attribute import as_choices
from pipeline.documents import Annotation, Document, Status
from pipeline.formats import limits
from pipeline.formats.columns import heading_key, truth
from pipeline.formats.mentions import MentionCheck, coded, joined
from pipeline.formats.report import FormatError, Report, shown
from pipeline.formats.source import PreviewLimitReached, Source

# BioC leaves the name of a code's infon open. The likeliest come first.
ATTRIBUTE = "attribute."
"""Before the name of an attribute, in the key of its infon."""
_CODE_INFONS = (
    "identifiers?|(concept ?)?(code|id)s?|cui|concept",
    r"mesh|omim|hpo?|umls|snomed ?(ct)?|ncbi ?\w+|\w+ (code|id|identifier)",
)
_LINE = " line"
"""An attribute that no XML file can have."""


class _Unreadable(Exception):
    """One document is not BioC. The others may be."""


def recognises(source: Source) -> bool:
    opening = "".join(source.head).lstrip()
    return source.suffix == ".bioc" or (opening.startswith("<") and "<collection" in opening)


def read_documents(source: Source, report: Report) -> Iterator[tuple[str, Document]]:
    annotated = _has_annotations(source)
    # Our own exports hold what their filters left, and cannot say which text is complete.
    complete = () if "<source>Holdback</source>" in "".join(source.head) else None
    for element in _Parser(source):
        place = f"line {element.get(_LINE)}"
        try:
            document = _document(element, source, report)
        except _Unreadable as fault:
            report.skip(place, str(fault))
        else:
            yield (
                place,
                replace(document, complete=complete) if annotated else replace(document, annotations=None),
            )


def _has_annotations(source: Source) -> bool:
    with suppress(PreviewLimitReached):
        return any("<annotation" in a[-10:] + b for a, b in pairwise(chain([""], source.chunks())))
    return False


class _Parser:
    """Gives each `<document>` as it ends, and keeps nothing else."""

    def __init__(self, source: Source) -> None:
        self._source, self._depth = source, 0
        self._tree: TreeBuilder | None = None
        self._ready: list[Element] = []
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._entity

    def __iter__(self) -> Iterator[Element]:
        unended = 0
        try:
            for number, chunk in enumerate(self._source.chunks()):
                self._expat.Parse(chunk if number else chunk.lstrip())
                unended = 0 if self._ready else unended + len(chunk)
                if unended > limits.LINE_CHARACTERS:
                    self._refuse(
                        f"a document is longer than the limit of {limits.LINE_CHARACTERS:,} characters"
                    )
                yield from self._ready
                self._ready.clear()
            self._expat.Parse("", True)
        except expat.ExpatError as error:
            self._refuse(f"the XML is broken or cut short ({expat.ErrorString(error.code)})")
        yield from self._ready

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            self._refuse(f"the XML is nested deeper than the limit of {limits.NESTING} levels")
        if (tag, self._depth) == ("document", 2):
            self._tree = TreeBuilder()
        if self._tree:
            self._tree.start(tag, attributes | {_LINE: str(self._expat.CurrentLineNumber)})

    def _text(self, text: str) -> None:
        if self._tree:
            self._tree.data(text)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if self._tree:
            element = self._tree.end(tag)
            if self._depth == 1:
                self._ready.append(element)
                self._tree = None

    def _entity(self, name: str, *details: object) -> None:
        self._refuse(f"there is an XML entity, {shown(name)}. Write out the text that it stands for")

    def _refuse(self, cause: str) -> NoReturn:
        raise FormatError(
            f"On line {self._expat.CurrentLineNumber:,} of {self._source.name}, {cause}."
        ) from None


def _document(element: Element, source: Source, report: Report) -> Document:
    identifier = element.findtext("id", "").strip()
    text, marked = "", [(each, 0) for each in element.findall("annotation")]
    for passage in element.findall("passage"):
        shifts = []
        for piece in [passage] if passage.findtext("text") else passage.findall("sentence"):
            if (offset := _number(piece.findtext("offset", "0"))) > limits.DOCUMENT_CHARACTERS:
                raise _Unreadable(f"an offset is over the limit of {limits.DOCUMENT_CHARACTERS:,} characters")
            # Some programs start every passage at 0. Its mentions move along with it.
            start = offset if offset >= len(text) else len(text) + 1
            text = text.ljust(start) + piece.findtext("text", "")
            shifts.append(start - offset)
            marked += [(each, shifts[-1]) for each in piece.iter("annotation") if piece is not passage]
        own = passage.iter("annotation") if passage.findtext("text") else passage.findall("annotation")
        marked += [(each, shifts[0] if shifts else 0) for each in own]
    check = MentionCheck(text, report, source.keep_misplaced)
    mentions = []
    for each, shift in marked:
        place = f"line {each.get(_LINE)} (document {shown(identifier)})"
        try:
            mention = _annotation(each, shift)
        except _Unreadable as fault:
            check.skip(place, str(fault))
            continue
        if checked := check(mention, joined(each.findtext("text", ""), mention.segments), place):
            mentions.append(checked)
    return Document(identifier, text, tuple(mentions), _infons(element), lost=check.lost)


def _annotation(element: Element, shift: int) -> Annotation:
    places = [(_number(at.get("offset")), _number(at.get("length"))) for at in element.findall("location")]
    if not places:
        raise _Unreadable("a mention has no location")
    infons = {heading_key(key): value for key, value in _infons(element).items()}
    status = infons.get("status", "")
    mention = Annotation(
        tuple(sorted((offset + shift, offset + shift + length) for offset, length in places)),
        denied=bool(
            truth(infons.get("denied") or infons.get("negation") or infons.get("negated"), default=False)
        ),
        label=infons.get("type", ""),
        status=Status(status) if status in tuple(Status) else None,
        attributes=as_choices(
            {
                key.removeprefix(ATTRIBUTE): value
                for key, value in _infons(element).items()
                if key.startswith(ATTRIBUTE)
            }
        ),
    )
    codes = (value for name in _CODE_INFONS for key, value in infons.items() if re.fullmatch(name, key))
    return coded(mention, next(codes, ""))


def _infons(element: Element) -> dict[str, str]:
    every = ((each.get("key", ""), (each.text or "").strip()) for each in element.findall("infon"))
    return {key: value for key, value in every if key and value}


def _number(written: str | None) -> int:
    if not re.fullmatch(r"\s*\d{1,12}\s*", written or ""):
        raise _Unreadable(f"an offset or length is {shown(written or '')}, not a whole number")
    return int(written or "")
