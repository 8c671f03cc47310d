"""Chat fine-tuning pairs: a prompt exactly as a run would send it, then the right reply."""

from collections.abc import Iterable

from pipeline.formats.writers import prompt_examples
from pipeline.formats.writers.entries import ExportEntry
from pipeline.formats.writers.folder import MAIN, Folder
from pipeline.formats.writers.prompt_examples import PromptExample


def write_quotes(entries: Iterable[ExportEntry], folder: Folder) -> None:
    for entry in entries:
        _write(entry, prompt_examples.quotes(entry, folder), folder)


def write_picks(entries: Iterable[ExportEntry], folder: Folder) -> None:
    for entry in entries:
        folder.left_out["Rejections, left out"] += prompt_examples.rejections_left_out(entry)
        _write(entry, prompt_examples.picks(entry, folder), folder)
        _write(entry, prompt_examples.attributes(entry, folder), folder)


def _write(entry: ExportEntry, examples: Iterable[PromptExample], folder: Folder) -> None:
    folder.shapes[MAIN] = {"messages": prompt_examples.MESSAGES}
    for example in examples:
        folder.write_json(entry.split, {"messages": example.prompt + prompt_examples.reply(example.right)})
