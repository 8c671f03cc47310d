"""Preference pairs: for one prompt, the person's reply against the run's, where the two differ."""

from collections.abc import Iterable
from itertools import chain

from pipeline.formats.writers import prompt_examples, stretches
from pipeline.formats.writers.entries import ExportEntry
from pipeline.formats.writers.folder import MAIN, Folder
from pipeline.formats.writers.type_changes import type_changes
from pipeline.text.spans import extent

# Such a mention still has its pick, so it is not left out here.
_ABOUT_QUOTES_ALONE = "Mentions outside text marked complete, left out"


def write(entries: Iterable[ExportEntry], folder: Folder) -> None:
    folder.shapes[MAIN] = {"task": "string"} | dict.fromkeys(
        ("prompt", "chosen", "rejected"), prompt_examples.MESSAGES
    )
    for entry in entries:
        retyped = [each.was for each in type_changes(entry)]
        folder.left_out["Rejections outside text marked complete, left out"] += sum(
            not (each.segments and stretches.is_complete(part, extent(each.segments)))
            for part in entry.by_type
            for each in part.rejections
            if each not in retyped
        )
        kinds = prompt_examples.picks, prompt_examples.attributes, prompt_examples.quotes
        for example in chain.from_iterable(kind(entry, folder) for kind in kinds):
            if example.given is None:
                folder.left_out["Prompts with no reply of the run's to compare, left out"] += 1
            elif example.given == example.right:
                folder.left_out["Prompts to which the run's reply stood, left out"] += 1
            else:
                row = {
                    "task": "quote" if example.template == "read" else example.template,
                    "prompt": example.prompt,
                    "chosen": prompt_examples.reply(example.right),
                    "rejected": prompt_examples.reply(example.given),
                }
                folder.write_json(entry.split, row)
    del folder.left_out[_ABOUT_QUOTES_ALONE]
