"""Preference pairs: for one prompt, the person's reply against the run's, where the two differ."""

from collections.abc import Iterable
from itertools import chain

from pipeline.formats.writers import lessons, stretches
from pipeline.formats.writers.entries import Entry
from pipeline.formats.writers.folder import MAIN, Folder
from pipeline.text.spans import extent

# Such a mention still has its pick, so it is not left out here.
_ABOUT_QUOTES_ALONE = "Mentions outside text marked complete, left out"


def write(entries: Iterable[Entry], folder: Folder) -> None:
    folder.shapes[MAIN] = {"task": "string"} | dict.fromkeys(
        ("prompt", "chosen", "rejected"), lessons.MESSAGES
    )
    for entry in entries:
        folder.left_out["Rejections outside text marked complete, left out"] += sum(
            not (each.segments and stretches.is_complete(entry, extent(each.segments)))
            for each in entry.rejections
        )
        for lesson in chain(lessons.picks(entry, folder), lessons.quotes(entry, folder)):
            if lesson.given is None:
                folder.left_out["Prompts with no reply of the run's to compare, left out"] += 1
            elif lesson.given == lesson.right:
                folder.left_out["Prompts to which the run's reply stood, left out"] += 1
            else:
                row = {
                    "task": "pick" if lesson.template == "pick" else "quote",
                    "prompt": lesson.prompt,
                    "chosen": lessons.reply(lesson.right),
                    "rejected": lessons.reply(lesson.given),
                }
                folder.write_json(entry.split, row)
    del folder.left_out[_ABOUT_QUOTES_ALONE]
