"""The formats that can be read, and which of them a file is in. A new one is a module and a line here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pipeline.documents import Document
from pipeline.formats import delimited, limits, native, obo, plain, pubtator
from pipeline.formats.report import FormatError, Report
from pipeline.formats.source import Source
from pipeline.vocabulary import Concept

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Format(Generic[Item]):
    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source, Report], Iterator[tuple[str, Item]]]
    """Yields each item with its place in the file. `corpus` and `concepts` do the checks that all share."""


# The first that recognises a file reads it. PubTator and tables are often named .txt.
CORPUS_FORMATS: Sequence[Format[Document]] = (
    Format("JSON Lines", native.recognises, native.read_documents),
    Format("PubTator", pubtator.recognises, pubtator.read_documents),
    Format("CSV or TSV", delimited.recognises_corpus, delimited.read_documents),
    Format("plain text", plain.recognises, plain.read_documents),
)
VOCABULARY_FORMATS: Sequence[Format[Concept]] = (
    Format("JSON Lines", native.recognises, native.read_concepts),
    Format("OBO", obo.recognises, obo.read_concepts),
    Format("CSV or TSV", delimited.recognises_vocabulary, delimited.read_concepts),
)

_NOT_TEXT = {
    b"PK\x03\x04": "a ZIP archive or an Office file. Unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Office file. Save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"%PDF-": "a PDF. Save its text as a text file",
    b"{\\rtf": "rich text. Save it as plain text",
}


def choose(formats: Sequence[Format[Item]], source: Source, report: Report) -> Format[Item]:
    if not source.file.seekable():
        raise FormatError(f"{source.name} is a pipe, and can be read only once. Save it to a file first.")
    if source.size > limits.FILE_BYTES:
        raise FormatError(
            f"{source.name} is larger than the limit of {limits.FILE_BYTES // 1024**3} GiB. "
            "Split it into smaller files."
        )
    for signature, advice in _NOT_TEXT.items():
        if source.sample.startswith(signature):
            raise FormatError(f"{source.name} is {advice}.")
    if not source.head:
        raise FormatError(f"{source.name} is empty. Check that it was saved or downloaded whole.")
    if (opening := "".join(source.head)).count("\x00") > max(10, len(opening) // 10):
        raise FormatError(
            f"{source.name} is binary, or UTF-16 with no byte-order mark. Save it as UTF-8 and try again."
        )
    chosen = next((candidate for candidate in formats if candidate.recognises(source)), None)
    if chosen is None:
        names = ", ".join(candidate.name for candidate in formats)
        raise FormatError(f"{source.name} is in none of the formats that can be read here: {names}.")
    report.format = chosen.name
    if source.encoding == "cp1252":
        report.notes.append("The file was read as Windows-1252. If accents look wrong, save it as UTF-8.")
    return chosen
