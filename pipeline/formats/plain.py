"""A text file: one document, named after the file, with its line ends as they are."""

from collections.abc import Iterator

from pipeline.documents import Document
from pipeline.formats import limits
from pipeline.formats.report import FormatError, Report
from pipeline.formats.source import Source


def recognises(source: Source) -> bool:
    return source.suffix in {".txt", ".text", ".md", ""}


def read_documents(source: Source, report: Report) -> Iterator[tuple[str, Document]]:
    yield "the file", Document(source.key, text_of(source), metadata=source.metadata)


def text_of(source: Source) -> str:
    text = ""
    for chunk in source.chunks():
        if len(text := text + chunk) > limits.DOCUMENT_CHARACTERS:
            raise FormatError(
                f"A text file is one document, and {source.name} is longer than the limit of "
                f"{limits.DOCUMENT_CHARACTERS:,} characters. Use a table with one document a row."
            )
    return text
