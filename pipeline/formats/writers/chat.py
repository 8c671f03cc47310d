"""Chat fine-tuning pairs: a prompt exactly as a run would send it, then the right reply."""

from collections.abc import Iterable

from pipeline.formats.writers import lessons
from pipeline.formats.writers.entries import Entry
from pipeline.formats.writers.folder import MAIN, Folder
from pipeline.formats.writers.lessons import Lesson


def write_quotes(entries: Iterable[Entry], folder: Folder) -> None:
    for entry in entries:
        _write(entry, lessons.quotes(entry, folder), folder)


def write_picks(entries: Iterable[Entry], folder: Folder) -> None:
    for entry in entries:
        folder.left_out["Rejections, left out"] += len(entry.rejections)
        _write(entry, lessons.picks(entry, folder), folder)


def _write(entry: Entry, taught: Iterable[Lesson], folder: Folder) -> None:
    folder.shapes[MAIN] = {"messages": lessons.MESSAGES}
    for lesson in taught:
        folder.write_json(entry.split, {"messages": lesson.prompt + lessons.reply(lesson.right)})
