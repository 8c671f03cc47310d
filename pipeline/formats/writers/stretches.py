"""Complete text, with its mentions as plain stretches: what a reader or a tagger may learn from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from pipeline.formats.writers.entries import ExportEntry, ExportItem, Proposal
from pipeline.formats.writers.folder import Folder
from pipeline.text.spans import Span, extent


@dataclass(frozen=True, slots=True)
class Stretch:
    start: int
    end: int
    denied: bool
    codes: tuple[str, ...] = ()
    label: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


def outermost(mentions: Iterable[ExportItem | Proposal]) -> list[Stretch]:
    """In order and apart. Mentions that overlap become one, as the parts of "muscle and joint pain" do."""
    found: list[Stretch] = []
    placed = [(extent(each.segments), each) for each in mentions if each.segments]
    for (start, end), each in sorted(placed, key=lambda pair: (pair[0][0], -pair[0][1])):
        codes, label = (each.codes, each.label) if isinstance(each, ExportItem) else ((), "")
        if found and start < (last := found[-1]).end:
            # Another type's codes are from another vocabulary.
            joined = last.codes + codes if label == last.label else last.codes
            found[-1] = replace(last, end=max(end, last.end), codes=tuple(dict.fromkeys(joined)))
        else:
            found.append(Stretch(start, end, each.denied, codes, label, each.attributes))
    return found


def of_complete_text(entry: ExportEntry, folder: Folder) -> list[Stretch]:
    """The entry's stretches. What lies outside complete text is counted as left out."""
    inside = [each for each in entry.mentions if each.segments and is_complete(entry, extent(each.segments))]
    folder.left_out["Mentions outside text marked complete, left out"] += len(entry.mentions) - len(inside)
    folder.left_out["Mentions that overlap another, merged with it"] += len(inside) - len(outermost(inside))
    return outermost(entry.mentions) if entry.complete else []


def is_complete(entry: ExportEntry, span: Span) -> bool:
    after = bisect_right(entry.complete, span[0], key=lambda stretch: stretch[0])
    return after > 0 and span[1] <= entry.complete[after - 1][1]


def touching(stretches: list[Stretch], span: Span) -> list[Stretch]:
    """Of stretches that are in order and apart."""
    first = bisect_right(stretches, span[0], key=lambda each: each.end)
    return stretches[first : bisect_left(stretches, span[1], key=lambda each: each.start)]


def cut_by(stretches: Iterable[Stretch], span: Span) -> bool:
    return any(each.start < span[0] or each.end > span[1] for each in stretches)
