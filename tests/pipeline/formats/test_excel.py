from datetime import date, datetime

import pytest

from pipeline.documents import Document
from pipeline.formats import FormatError, limits
from pipeline.vocabulary import Concept
from tests.pipeline.formats.reading import chosen_corpus, corpus, problems, vocabulary, workbook, zipped

HEADER = ["ID", "Text"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (271807003, "271807003"),
        (123456789012345, "123456789012345"),
        ("007", "007"),
        (0.1 + 0.2, "0.3"),
        (True, "TRUE"),
        (date(2024, 3, 14), "2024-03-14"),
        (datetime(2024, 3, 14, 9, 30), "2024-03-14 09:30:00"),
        ("NA", "NA"),
        ("=1+1 <b>x</b> {{ 7*7 }}", "=1+1 <b>x</b> {{ 7*7 }}"),
    ],
)
def test_a_cell_is_the_text_that_a_person_sees(cell, text):
    documents, _ = corpus(workbook(Posts=[[*HEADER, "more"], [cell, cell, cell]]), "posts.xlsx")
    assert documents == [Document(text, text, metadata={"more": text})]


def test_places_are_the_sheets_own_rows_wherever_the_table_starts():
    rows = [["Posts of March"], [], HEADER, [1, "A rash"], [], [2], [900000000000207008, "Rounded"]]
    documents, report = corpus(workbook("C3", Posts=rows), "posts.xlsx")
    assert documents == [Document("1", "A rash")]
    assert problems(report) == [("row 8", True), ("row 9", True)]
    assert "keep ids as text" in report.problems[1].cause


def test_the_sheet_with_the_table_is_read_unless_another_is_chosen():
    book = workbook(Cover=[["Read me"]], Empty=[], March=[HEADER, [1, "Rash"]], April=[HEADER, [2, "Cough"]])
    documents, report = corpus(book, "posts.xlsx")
    assert documents == [Document("1", "Rash")]
    assert 'not "Cover", "Empty", "April"' in report.notes[0]
    assert chosen_corpus(book, "posts.xlsx", sheet="April")[0] == [Document("2", "Cough")]
    with pytest.raises(FormatError, match='no sheet "May", only "Cover"'):
        chosen_corpus(book, "posts.xlsx", sheet="May")


def test_a_vocabulary_may_have_numbers_for_codes():
    rows = [["Code", "Term", "Parent"], [25064002, "Headache", 22253000], [25064002, "Sore head"]]
    assert vocabulary(workbook(Terms=rows), "terms.xlsx")[0] == [
        Concept("25064002", "Headache", ("Sore head",), parents=("22253000",))
    ]


def test_a_stray_cell_in_a_far_corner_is_refused_before_the_sheet_is_loaded():
    rows = [HEADER, [1, "Rash"], *[[]] * 10_000, [*[None] * 16_000, "x"]]
    with pytest.raises(FormatError, match="stray cell"):
        corpus(workbook(Posts=rows), "posts.xlsx")


def test_a_workbook_past_the_limit_or_damaged_says_so(monkeypatch):
    with pytest.raises(FormatError, match="no workbook that can be read"):
        corpus(zipped({"xl/workbook.xml": "<"}), "posts.xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100)
    with pytest.raises(FormatError, match="limit for a workbook"):
        corpus(workbook(Posts=[HEADER]), "posts.xlsx")
