"""PubTator. The first sentence is the title, and every change to the text keeps its offsets."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from pipeline.formats.writers import standoff
from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.formats.writers.folder import Folder
from pipeline.text.spans import extent
from pipeline.text.words import sentences

# What would end a field or a line, and the bars of anything that looks like the start of a passage.
_UNWRITABLE = re.compile(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]|\|(?=[ta]\|)")
_NOT_IN_AN_ID = re.compile(r"[\s|%]")


def write(entries: Iterable[ExportEntry], folder: Folder) -> None:
    for entry, mentions in standoff.marked(entries, folder):
        text = _UNWRITABLE.sub(" ", entry.text)
        identifier = _NOT_IN_AN_ID.sub(lambda match: quote(match[0]), entry.id)
        folder.left_out["Documents in which a line break, tab or bar became a space"] += text != entry.text
        folder.left_out["Ids with a space, bar or percent sign, percent-encoded"] += identifier != entry.id
        cut = _title_end(text, mentions)
        lines = [f"{identifier}|t|{text[:cut]}", f"{identifier}|a|{text[cut + 1 :]}"]
        for each in mentions:
            start, end = extent(each.segments)
            folder.left_out["Mentions in parts, written as one stretch"] += len(each.segments) > 1
            folder.left_out["Mentions whose attributes are left out"] += bool(each.attributes)
            kind = "Denied" * each.denied + (each.label or "Mention")
            codes = "|".join(each.codes) or standoff.NO_CONCEPT
            lines.append(f"{identifier}\t{start}\t{end}\t{text[start:end]}\t{kind}\t{codes}")
        folder.write(entry.split, "pubtator", ("\n".join(lines) + "\n\n").encode())


def _title_end(text: str, mentions: Sequence[ExportItem]) -> int:
    """Readers join title and abstract with one space, so the cut must fall on a lone one."""
    inside = {offset for each in mentions for offset in range(*extent(each.segments))}
    for _, end in sentences(text)[:-1]:
        cut = end - 1
        if text[cut] == " " and text[cut - 1 : cut].strip() and cut not in inside:
            return cut
    return len(text)
