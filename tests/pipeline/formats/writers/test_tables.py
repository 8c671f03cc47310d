import csv
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from pipeline.documents import Status
from pipeline.formats.writers import excel, parquet
from pipeline.formats.writers.registry import Format
from tests.pipeline.formats.writers.writing import entry, item, write

LIKE_CODE = ["=1+1 <b>x</b> {{ 7*7 }}", "+1", "-1", "@SUM(A1)", "\t=1", "{=1+1}", "<r>a & b</r>", "007"]


def everywhere(text):
    return entry(text, item(text, (0, len(text))), id=text, metadata={"=key": text})


def sheet(path, name):
    header, *rows = CalamineWorkbook.from_path(path / "data.xlsx").get_sheet_by_name(name).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_no_cell_of_a_csv_can_be_a_formula(tmp_path):
    left_out = write(tmp_path, Format.CSV, *map(everywhere, LIKE_CODE), metadata_keys=("=key",))

    documents, mentions = table(tmp_path / "documents.csv"), table(tmp_path / "data.csv")
    assert [row["text"] for row in documents] == [f"'{text}" for text in LIKE_CODE[:5]] + LIKE_CODE[5:]
    cells = [cell for row in documents + mentions for pair in row.items() for cell in pair]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert sum(left_out.values()) == sum(cell.startswith("'") for cell in cells)


def test_text_that_looks_like_code_stays_as_it_is_in_excel(tmp_path):
    write(tmp_path, Format.EXCEL, *map(everywhere, LIKE_CODE), metadata_keys=("=key",))

    for column in ("document", "quote", "metadata.=key"):
        assert [row[column] for row in sheet(tmp_path, "Mentions")] == LIKE_CODE


def test_excel_goes_on_in_another_sheet_and_says_what_it_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "SHEET_ROWS", 2)

    left_out = write(tmp_path, Format.EXCEL, entry("a"), entry("b"), entry("💊" * 20_000))

    assert [row["text"] for row in sheet(tmp_path, "Documents")] == ["a", "b"]
    assert [row["text"] for row in sheet(tmp_path, "Documents 2")] == ["💊" * 16_383]
    assert left_out == {"Cells cut to Excel's 32,767 characters": 1}


@pytest.mark.parametrize(("kind", "codes"), [(Format.CSV, "S:8|S:7"), (Format.PARQUET, ["S:8", "S:7"])])
def test_a_row_has_the_answer_its_sentence_and_what_the_model_said(tmp_path, monkeypatch, kind, codes):
    monkeypatch.setattr(parquet, "_GROUP_ROWS", 1)
    text = 'Hello.\r\nMuscle and "joint" pain. Bye.'
    mention, rejection = item(text, (8, 14), (27, 31), codes=("S:8", "S:7")), item(text, (33, 36), codes=None)

    write(tmp_path, kind, entry(text, mention, rejections=[rejection]))

    [path] = tmp_path.glob("data.*")
    first, second = table(path) if kind is Format.CSV else pq.read_table(path).to_pylist()
    assert (first["quote"], first["context"]) == ("Muscle pain", 'Muscle and "joint" pain.')
    assert (first["codes"], first["proposed_code"]) == (codes, "S:1")
    assert (second["quote"], second["answer"]) == ("Bye", "not_a_mention")


def test_trust_is_a_number_in_excel(tmp_path):
    held = item("ache", (0, 4), status=Status.HELD)
    write(tmp_path, Format.EXCEL, entry("ache", replace(held, proposal=replace(held.proposal, trust=0.25))))

    assert [row["trust"] for row in sheet(tmp_path, "Mentions")] == [0.25]
