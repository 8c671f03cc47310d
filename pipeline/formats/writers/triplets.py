"""Triplets for sentence-transformers, which takes every column as an input: so there are only three."""

from collections.abc import Iterable, Iterator
from itertools import chain

from pipeline.formats.writers import prompt_examples
from pipeline.formats.writers.entries import ExportEntry, ExportItem, Proposal
from pipeline.formats.writers.folder import MAIN, Folder
from pipeline.formats.writers.type_changes import type_changes

NEGATIVES = 5

Triplet = tuple[str, str, str]


def write(entries: Iterable[ExportEntry], folder: Folder) -> None:
    folder.shapes[MAIN] = {"anchor": "string", "positive": "string", "negative": "string"}
    for entry in entries:
        folder.left_out["Rejections, left out"] += prompt_examples.rejections_left_out(entry)
        for triplet in chain(_of_concepts(entry, folder), _of_types(entry), _of_attributes(entry)):
            folder.write_json(entry.split, dict(zip(folder.shapes[MAIN], triplet, strict=True)))


def _of_concepts(entry: ExportEntry, folder: Folder) -> Iterator[Triplet]:
    for item in prompt_examples.labels(entry, folder):
        assert item.proposal
        if not (triplets := _against(item, item.proposal)):
            folder.left_out["Mentions with no concept, or with no wrong line, left out"] += 1
        yield from triplets


def _of_types(entry: ExportEntry) -> Iterator[Triplet]:
    """The concept of the right type, against the lines of the wrong type's menu."""
    for change in type_changes(entry):
        assert change.was.proposal
        yield from _against(change.now, change.was.proposal)


def _of_attributes(entry: ExportEntry) -> Iterator[Triplet]:
    """Only where a person changed the run's choice."""
    for item in entry.mentions:
        proposed = item.proposal.attributes if item.review and item.proposal else {}
        for name, choice in item.attributes.items():
            if proposed.get(name, choice) != choice:
                sentence = prompt_examples.sentence_of(entry, item)
                anchor = sentence if sentence == item.quote else f"{item.quote}, in: {sentence}"
                yield anchor, f"{name}: {choice}", f"{name}: {proposed[name]}"


def _against(item: ExportItem, proposal: Proposal) -> list[Triplet]:
    """The negatives are the run's own wrong pick, then the nearest wrong lines."""
    anchor = item.expansion or item.quote
    # A wrong concept that reads the same as the right one would teach that a text is unlike itself.
    same = {name.casefold() for name in (anchor, *item.names)}
    lines = sorted(proposal.menu, key=lambda line: line[0] != proposal.code)
    wrong = (name for code, name, *_ in lines if code not in item.codes and name.casefold() not in same)
    negatives = list(dict.fromkeys(wrong))[:NEGATIVES]
    return [(anchor, positive, negative) for positive in item.names if positive for negative in negatives]
