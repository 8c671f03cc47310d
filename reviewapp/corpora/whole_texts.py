"""A file's marks as whole-text coding takes them: one mention a text, with all its codes."""

from dataclasses import replace

from pipeline.documents import Annotation, Document
from pipeline.formats import FormatError
from pipeline.formats.columns import split_list


def as_whole_text(document: Document, code_column: str = "") -> Document:
    """With a `code_column`, the codes are those in that column. A row with none there is not coded yet."""
    whole = ((0, len(document.text)),)
    if code_column:
        metadata = dict(document.metadata)
        codes = split_list(metadata.pop(code_column, ""))
        return replace(
            document, metadata=metadata, annotations=(Annotation(whole, codes),) if codes else None
        )
    by_label: dict[str, Annotation] = {}
    for each in document.annotations or ():
        first = by_label.get(each.label, each)
        codes = tuple(dict.fromkeys((*first.codes, *each.codes)))
        by_label[each.label] = replace(first, segments=whole, codes=codes, denied=False)
    return replace(document, annotations=tuple(by_label.values()) or None, rejections=())


def require_column(code_column: str, columns: list[str]) -> None:
    if code_column not in columns:
        raise FormatError(f"The file has no column “{code_column}”. It has: {', '.join(columns) or 'none'}.")
