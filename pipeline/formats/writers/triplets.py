"""Triplets for sentence-transformers, which takes every column as an input: so there are only three."""

from collections.abc import Iterable

from pipeline.formats.writers import prompt_examples
from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.formats.writers.folder import MAIN, Folder

NEGATIVES = 5


def write(entries: Iterable[ExportEntry], folder: Folder) -> None:
    folder.shapes[MAIN] = {"anchor": "string", "positive": "string", "negative": "string"}
    for entry in entries:
        folder.left_out["Rejections, left out"] += len(entry.rejections)
        for item in prompt_examples.labels(entry, folder):
            anchor, positives = item.expansion or item.quote, [name for name in item.names if name]
            negatives = _negatives(item, anchor)
            if not (positives and negatives):
                folder.left_out["Mentions with no concept, or with no wrong line, left out"] += 1
            for positive in positives:
                for negative in negatives:
                    row = {"anchor": anchor, "positive": positive, "negative": negative}
                    folder.write_json(entry.split, row)


def _negatives(item: ExportItem, anchor: str) -> list[str]:
    """The run's own wrong pick, then the nearest wrong lines."""
    assert item.proposal
    # A wrong concept that reads the same as the right one would teach that a text is unlike itself.
    same = {name.casefold() for name in (anchor, *item.names)}
    picked = item.proposal.code
    lines = sorted(item.proposal.menu, key=lambda line: line[0] != picked)
    wrong = (name for code, name, *_ in lines if code not in item.codes and name.casefold() not in same)
    return list(dict.fromkeys(wrong))[:NEGATIVES]
