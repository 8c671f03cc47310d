"""BIO tokens, a sentence a line. Only complete text is written: elsewhere, an O could be a missed mention."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from pipeline.formats.writers import stretches
from pipeline.formats.writers.entries import ExportEntry
from pipeline.formats.writers.folder import MAIN, Folder
from pipeline.formats.writers.stretches import Stretch
from pipeline.text.spans import Span
from pipeline.text.words import sentences, tokens


def write(entries: Iterable[ExportEntry], folder: Folder) -> None:
    folder.shapes[MAIN] = {
        "document": "string",
        "tokens": ["string"],
        "ner_tags": ["string"],
        "offsets": [["int64"]],
        "codes": [["string"]],
        "denied": ["bool"],
        **{f"attribute.{name}": ["string"] for name in folder.attribute_names},
    }
    for entry in entries:
        marked = stretches.of_complete_text(entry, folder)
        for sentence in _sentences(entry, marked):
            inside = stretches.touching(marked, sentence)
            if stretches.cut_by(inside, sentence):
                folder.left_out["Sentences with a mention that runs out of complete text, left out"] += 1
            elif (row := _row(entry, sentence, inside, folder.attribute_names))["tokens"]:
                folder.write_json(entry.split, row)


def _sentences(entry: ExportEntry, marked: list[Stretch]) -> Iterator[Span]:
    """Sentences that share a mention stay together."""
    within = {offset for each in marked for offset in range(each.start + 1, each.end)}
    for start, end in entry.complete:
        edges = [edge for _, edge in sentences(entry.text, (start, end))[:-1] if edge not in within]
        yield from pairwise([start, *edges, end])


def _row(entry: ExportEntry, sentence: Span, marked: list[Stretch], attributes: list[str]) -> dict[str, Any]:
    # Each piece is split by itself, so that a mention inside a word gets a token of its own.
    pieces: list[tuple[Span, Stretch | None]] = []
    at = sentence[0]
    for each in marked:
        pieces += [((at, each.start), None), ((each.start, each.end), each)]
        at = each.end
    pieces.append(((at, sentence[1]), None))
    tagged = [
        (token, mention, "O" if mention is None else f"{'I' if number else 'B'}-{mention.label or 'MENTION'}")
        for span, mention in pieces
        for number, token in enumerate(tokens(entry.text, span))
    ]
    return {
        "document": entry.id,
        "tokens": [entry.text[token.start : token.end] for token, _, _ in tagged],
        "ner_tags": [tag for _, _, tag in tagged],
        "offsets": [(token.start, token.end) for token, _, _ in tagged],
        "codes": [mention.codes if mention else () for _, mention, _ in tagged],
        "denied": [bool(mention and mention.denied) for _, mention, _ in tagged],
        **{
            f"attribute.{name}": [
                mention.attributes.get(name, "") if mention else "" for _, mention, _ in tagged
            ]
            for name in attributes
        },
    }
