"""Results as JSON, CSV and Markdown."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from pipeline.formats.writers.delimited import as_text
from pipeline.measure.consistency.design import Design
from pipeline.measure.consistency.figures import Figures, Rate
from pipeline.measure.consistency.results import CellResult

_RATES = ("miss_rate", "repudiation", "ambivalence")
_CHECKS = ("decoys_accepted", "recall", "precision")
_COUNTS = ("not_in_text", "malformed_surveys", "malformed_answers", "full_lists")
_CELL = ("cell", "model", "prompts", "temperature")
_ITEM = (
    "text",
    "item",
    "standing",
    "listed",
    "surveys",
    "yes",
    "no",
    "malformed",
    "in_text",
    "in_key",
    "code",
)
_FOUR = ("Items", "Miss rate", "Repudiation", "Ambivalence")


def as_json(design: Design, results: Sequence[CellResult]) -> str:
    cells = [
        _cell(result)
        | {"complete": result.complete}
        | {name: figures and asdict(figures) for name, figures in _mergings(result).items()}
        | {name: (rate := getattr(result, name)) and asdict(rate) for name in _CHECKS}
        | {name: getattr(result, name) for name in _COUNTS}
        | {"items": list(_items(result))}
        | {"evidence": [{"text": text.name, **asdict(each)} for text, each in result.evidence.items()]}
        for result in results
    ]
    return json.dumps({"design": asdict(design), "cells": cells}, indent=2, ensure_ascii=False) + "\n"


def cells_csv(results: Sequence[CellResult]) -> str:
    """A row for each cell and each way of merging its items. An undefined figure is empty."""
    rates = [f"{name}{end}" for name in (*_RATES, *_CHECKS) for end in ("", "_low", "_high")]
    rows = []
    for result in results:
        for merging, figures in _mergings(result).items():
            if figures:
                found = [*(getattr(figures, n) for n in _RATES), *(getattr(result, n) for n in _CHECKS)]
                values = [v for r in found for v in ((r.value, r.low, r.high) if r else (None,) * 3)]
                counts = [getattr(result, name) for name in _COUNTS]
                rows.append(
                    [*_cell(result).values(), result.complete, merging, figures.items, *values, *counts]
                )
    return _csv((*_CELL, "complete", "merging", "items", *rates, *_COUNTS), rows)


def items_csv(results: Sequence[CellResult]) -> str:
    rows = ([*_cell(result).values(), *item.values()] for result in results for item in _items(result))
    return _csv((*_CELL, *_ITEM), rows)


FILES: dict[str, Callable[[Design, Sequence[CellResult]], str]] = {
    "figures.csv": lambda _, results: cells_csv(results),
    "items.csv": lambda _, results: items_csv(results),
    "results.json": as_json,
}


def as_markdown(design: Design, results: Sequence[CellResult]) -> str:
    titles = {
        "raw": "As listed",
        "by_spelling": "Spelling variants merged",
        "by_concept": "By linked concept",
    }
    tables = []
    for merging, title in titles.items():
        if rows := [(each, _four(found)) for each in results if (found := _mergings(each)[merging])]:
            tables.append(_markdown(f"{title}, with 95% intervals", _FOUR, rows))
    checks = {"Decoys accepted": "decoys_accepted"} if design.decoys else {}
    checks |= {"Key recall": "recall", "Key precision": "precision"} if design.key else {}
    columns = (*checks, "Items not in the text", "Malformed surveys", "Malformed answers", "Full lists")
    rows = [
        (
            each,
            [
                *(_percent(getattr(each, n)) for n in checks.values()),
                *(str(getattr(each, n)) for n in _COUNTS),
            ],
        )
        for each in results
    ]
    return "\n".join([*tables, _markdown("Checks", columns, rows)])


def _mergings(result: CellResult) -> dict[str, Figures | None]:
    return {"raw": result.raw, "by_spelling": result.by_spelling, "by_concept": result.by_concept}


def _cell(result: CellResult) -> dict[str, Any]:
    cell = result.cell
    return dict(zip(_CELL, (result.number, cell.model.name, cell.pair.name, cell.temperature), strict=True))


def _items(result: CellResult) -> Iterator[dict[str, Any]]:
    for row in result.rows:
        item, code = row.item, row.concept[0] if row.concept else None
        counts = item.listed, item.surveys, item.yes, item.no, item.malformed
        values = row.text.name, item.name, item.standing.value, *counts, row.in_text, row.in_key, code
        yield dict(zip(_ITEM, values, strict=True))
    for text, decoy in result.decoys:
        said = {"yes": decoy.yes, "no": decoy.no, "malformed": decoy.malformed, "in_text": False}
        yield dict.fromkeys(_ITEM) | {"text": text.name, "item": decoy.name, "standing": "decoy"} | said


def _csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(as_text(c) if isinstance(c, str) else c for c in row)
    return file.getvalue()


def _four(figures: Figures) -> list[str]:
    return [str(figures.items), *(_percent(getattr(figures, name)) for name in _RATES)]


def _percent(rate: Rate | None) -> str:
    return f"{rate.value:.1%} ({100 * rate.low:.0f} to {100 * rate.high:.0f})" if rate else "undefined"


def _markdown(title: str, columns: Sequence[str], rows: Sequence[tuple[CellResult, list[str]]]) -> str:
    lines = [["Model", "Prompts", "Temperature", *columns], ["---", "---", *["--:"] * (1 + len(columns))]]
    for result, values in rows:
        lines.append([result.cell.model.name, result.cell.pair.name, f"{result.cell.temperature:g}", *values])
    return f"{title}:\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)
