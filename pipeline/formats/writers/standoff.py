"""What the standoff formats PubTator and BioC share: they hold answered mentions, and little else."""

from collections.abc import Iterable, Iterator

from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.formats.writers.folder import Folder
from pipeline.records import AnswerKind

NO_CONCEPT = "-"


def marked(entries: Iterable[ExportEntry], folder: Folder) -> Iterator[tuple[ExportEntry, list[ExportItem]]]:
    for entry in entries:
        if not entry.marked:
            folder.left_out["Documents that nobody read, left out so as not to say they have no mention"] += 1
            continue
        placed = [each for each in entry.mentions if each.segments]
        answered = [each for each in placed if each.answer in (AnswerKind.CONCEPT, AnswerKind.NO_CONCEPT)]
        folder.left_out["Quotes with no place in the text, left out"] += len(entry.mentions) - len(placed)
        folder.left_out["Mentions with no answer, left out"] += len(placed) - len(answered)
        folder.left_out["Rejections, left out"] += len(entry.rejections)
        folder.left_out["Notes, left out"] += len(entry.notes)
        yield entry, answered
