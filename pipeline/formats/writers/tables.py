"""The two tables that CSV, Excel and Parquet share: a row a mention, and a row a document."""

from collections.abc import Iterator
from typing import Any

import orjson

from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.formats.writers.folder import MAIN, Folder, Shape
from pipeline.text.spans import extent
from pipeline.text.words import sentence_around

DOCUMENTS = "documents"

Row = dict[str, Any]

_MENTION: dict[str, Shape] = {
    "corpus": "string",
    "document": "string",
    "start": "int64",
    "end": "int64",
    "spans": [["int64"]],
    "quote": "string",
    "context": "string",
    "answer": "string",
    "codes": ["string"],
    "names": ["string"],
    "denied": "bool",
    "status": "string",
    "provenance": "string",
    "audited": "bool",
    "trust": "float64",
    "disputed": "bool",
    "decision": "int64",
    "reviewer": "string",
    "decided_at": "string",
    "stage": "string",
    "confirmed_by": "string",
    "vocabulary": "string",
    "run": "int64",
    "readers": ["string"],
    "proposed_spans": [["int64"]],
    "proposed_answer": "string",
    "proposed_code": "string",
    "proposed_by": "string",
    "check": "string",
    "voting": "string",
    "judge": "string",
    "menu_codes": ["string"],
}
_DOCUMENT: dict[str, Shape] = {
    "corpus": "string",
    "document": "string",
    "text": "string",
    "reading": "string",
    "cause": "string",
    "complete": [["int64"]],
    "withdrawn": ["int64"],
}
_TEXT = {"quote", "context", "text", "cause"}


def columns(folder: Folder) -> dict[str, dict[str, Shape]]:
    metadata: dict[str, Shape] = {f"metadata.{key}": "string" for key in folder.metadata_keys}
    mention = _MENTION | ({"label": "string"} if folder.types else {})
    mention |= {f"attribute.{name}": "string" for name in folder.attribute_names}
    return {
        table: {name: shape for name, shape in own.items() if folder.text or name not in _TEXT} | metadata
        for table, own in ((MAIN, mention), (DOCUMENTS, _DOCUMENT))
    }


def rows(entry: ExportEntry, folder: Folder) -> Iterator[tuple[str, Row]]:
    """Each row with its table. A row leaves out the columns in which it has nothing."""
    shared = {"corpus": entry.corpus, "document": entry.id}
    shared |= {f"metadata.{key}": value for key, value in entry.metadata.items()}
    for item in (*entry.mentions, *entry.rejections):
        yield MAIN, shared | _mention(item, entry.text)
    folder.left_out["Notes, left out"] += len(entry.notes)
    own = {"text": entry.text, "reading": entry.reading.state, "cause": entry.reading.cause}
    yield DOCUMENTS, shared | own | {"complete": entry.complete, "withdrawn": entry.withdrawn}


def _mention(item: ExportItem, text: str) -> Row:
    row: Row = {
        "spans": item.segments,
        "quote": item.quote,
        "answer": item.answer or "not_a_mention",
        "codes": item.codes,
        "names": item.names,
        "denied": item.denied,
        "status": item.status,
        "provenance": item.provenance,
        "audited": item.audited,
        "trust": item.trust,
        "disputed": item.disputed,
        "label": item.label,
        **{f"attribute.{name}": choice for name, choice in item.attributes.items()},
    }
    if item.segments:
        row["start"], row["end"] = whole = extent(item.segments)
        if text:
            row["context"] = text[slice(*sentence_around(text, whole))].strip()
    if review := item.review:
        row |= {
            "decision": review.id,
            "reviewer": review.reviewer,
            "decided_at": review.at.isoformat(),
            "stage": review.stage,
            "confirmed_by": review.confirmed_by,
            "vocabulary": review.vocabulary,
        }
    if said := item.proposal:
        row |= {
            "run": said.run,
            "readers": said.readers,
            "proposed_spans": said.segments,
            "proposed_answer": said.answer,
            "proposed_code": "|".join(said.codes),
            "proposed_by": said.source,
            "check": said.verdicts.get("check", {}).get("outcome"),
            "voting": said.verdicts.get("voting", {}).get("outcome"),
            "judge": said.verdicts.get("judgement", {}).get("outcome"),
            "menu_codes": [line[0] for line in said.menu],
        }
    return row


def cells(row: Row, shapes: dict[str, Shape]) -> Iterator[str | int | float | bool | None]:
    """For a spreadsheet: a list of words is joined by `|`, and any other list is JSON."""
    for name, shape in shapes.items():
        value = row.get(name)
        if value is None or isinstance(shape, str):
            yield value
        elif shape == ["string"]:
            yield "|".join(value)
        else:
            yield orjson.dumps(value).decode()
