"""A text file: one document, named after the file, with its line ends as they are."""

from collections.abc import Iterator

from pipeline.documents import Document
from pipeline.formats import limits
from pipeline.formats.report import FormatError, Report
from pipeline.formats.source import Source


def recognises(source: Source) -> bool:
    return source.suffix in {".txt", ".text", ".md", ""}


def read_documents(source: Source, report: Report) -> Iterator[tuple[str, Document]]:
    lines, length = [], 0
    for line in source.lines():
        lines.append(line)
        length += len(line)
        if length > limits.DOCUMENT_CHARACTERS:
            raise FormatError(
                f"A text file is one document, and {source.name} is longer than the limit of "
                f"{limits.DOCUMENT_CHARACTERS:,} characters. Use a table with one document a row."
            )
    yield "the file", Document(source.stem, "".join(lines))
