"""The dataset card. Its header is what lets Hugging Face `datasets` load the folder as it is."""

from collections.abc import Mapping
from typing import Any

import yaml
from django.template.loader import render_to_string

from pipeline.formats.writers.folder import MAIN, Folder, Shape
from pipeline.formats.writers.registry import Format
from reviewapp.exports.models import Export
from reviewapp.exports.summary import Manifest, summary

# Left to itself, pandas reads a document that says "NA" as a missing value.
_CSV = {"keep_default_na": False, "na_values": [""]}


def card(export: Export, manifest: Manifest, folder: Folder) -> str:
    header: dict[str, Any] = {"pretty_name": export.name, "tags": ["holdback"]}
    if export.options.format.about.loads_in_datasets:
        tables = {p.table: "default" if p.table == MAIN else p.table for p in folder.written}
        extra = _CSV if export.options.format is Format.CSV else {}
        header["configs"] = [
            {"config_name": name, "data_files": _data_files(folder, table), **extra}
            for table, name in tables.items()
        ]
        if shaped := [
            (name, folder.shapes[table]) for table, name in tables.items() if table in folder.shapes
        ]:
            header["dataset_info"] = [{"config_name": name, "features": _fields(s)} for name, s in shaped]
    body = render_to_string("exports/card.md", summary(manifest) | {"export": export})
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body.strip()}\n"


def _data_files(folder: Folder, table: str) -> list[dict[str, str]]:
    parts = [part for part in folder.written if part.table == table]
    return [{"split": part.split or "train", "path": part.path.name} for part in parts]


def _fields(shapes: Mapping[str, Shape]) -> list[dict[str, Any]]:
    return [{"name": name, **_feature(shape)} for name, shape in shapes.items()]


def _feature(shape: Shape) -> dict[str, Any]:
    if isinstance(shape, str):
        return {"dtype": shape}
    if isinstance(shape, dict):
        return {"struct": _fields(shape)}
    inner = _feature(shape[0])
    return {"list": inner.get("dtype") or inner.get("struct") or inner}
