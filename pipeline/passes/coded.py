"""What a pass gives."""

from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.readers.protocol import UnreadPassage
from pipeline.records import Record


@dataclass(frozen=True, slots=True)
class CodedDocument:
    records: tuple[Record, ...]
    unread: tuple[UnreadPassage, ...] = ()


def in_text_order(records: Iterable[Record]) -> tuple[Record, ...]:
    return tuple(sorted(records, key=lambda record: (not record.mention.segments, record.mention.segments)))
