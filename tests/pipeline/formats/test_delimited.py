import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.documents import Document
from pipeline.formats import FormatError
from pipeline.vocabulary import Concept
from tests.pipeline.formats.reading import corpus, problems, vocabulary

CLEAN = 'id,text,forum\n007,"Café rash, again",skin\n008,Bad cough,lungs\n'
DOCUMENTS = [
    Document("007", "Café rash, again", metadata={"forum": "skin"}),
    Document("008", "Bad cough", metadata={"forum": "lungs"}),
]
TABBED = "id\ttext\tforum\r\n007\tCafé rash, again\tskin\r\n008\tBad cough\tlungs\r\n"
SAVED = {
    "clean": CLEAN,
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": TABBED,
    "semicolons": TABBED.replace("\t", ";"),
    "bars": TABBED.replace("\t", "|"),
    "separator line": "sep=;\n" + TABBED.replace("\t", ";"),
    "title": "Comments\nExported on Monday, by hand\n\n" + CLEAN,
    "padded title": "Full text,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "other headings": CLEAN.replace("id,text", "Post_ID,POST TEXT"),
    "spaces": 'id, text, forum\n007, "Café rash, again", skin\n008, Bad cough, lungs',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(content):
    documents, report = corpus(content, "posts.csv")
    assert documents == DOCUMENTS
    assert report.problems == []


def test_excels_unicode_text_is_a_table():
    documents, report = corpus(TABBED.encode("utf-16"), "posts.txt")
    assert (documents, report.format) == (DOCUMENTS, "TSV")


def test_a_spreadsheets_ids_and_na_stay_text():
    documents, _ = corpus('\ufeffid,text\r\n007,"a,\r\nb"\r\n008,NA\r\n', "posts.csv")
    assert documents == [Document("007", "a,\r\nb"), Document("008", "NA")]


def test_text_that_looks_like_code_stays_text():
    documents, _ = corpus("id,text\n1,=1+1 <b>x</b> {{ 7*7 }}\n", "posts.csv")
    assert documents[0].text == "=1+1 <b>x</b> {{ 7*7 }}"


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ("id,age,town\n1,34,Leeds\n", '"id", "age", "town"'),
        ("age;town\n34;Leeds\n", '"age", "town"'),
        ("before,after\nI had a very bad rash,It has all gone away now\n", '"before", "after"'),
    ],
)
def test_a_table_without_one_text_column_lists_its_columns(content, found):
    with pytest.raises(FormatError, match=f"columns found are {found}"):
        corpus(content, "posts.csv")


def test_a_table_without_a_header_is_refused_rather_than_losing_its_first_row():
    with pytest.raises(FormatError, match='heading "text"'):
        corpus("1,The text said I had a rash\n2,I had a very bad cough\n", "posts.csv")


def test_the_one_column_of_sentences_is_the_text():
    documents, report = corpus("Age,Your story\n34,I had a very bad rash\n", "survey.csv")
    assert documents == [Document("survey-1", "I had a very bad rash", metadata={"Age": "34"})]
    assert report.notes == ['Columns read: "Your story" as text.']


def test_a_single_column_keeps_its_commas():
    documents, _ = corpus('text\nRash, then fever\n"Cough; dry"\n', "posts.csv")
    assert [document.text for document in documents] == ["Rash, then fever", "Cough; dry"]


def test_bad_rows_are_reported_by_line_and_the_rest_are_read():
    content = 'id,text\n1,"two\nlines"\n2,rash, then fever\n3,\n,no id\nid,text\n4,cough\n'
    documents, report = corpus(content, "posts.csv")
    assert [document.id for document in documents] == ["1", "4"]
    assert problems(report) == [(f"line {number}", True) for number in (4, 5, 6, 7)]


def test_an_open_quotation_mark_does_not_swallow_rows():
    with pytest.raises(FormatError, match="line 3 "):
        corpus('id,text\n1,rash\n2,"cough\n3,fever\n', "posts.csv")


def test_quotation_marks_in_a_plain_tsv_are_text():
    documents, _ = corpus('id\ttext\n1\t"Mild" rash\n2\t"so sore\n', "posts.tsv")
    assert [document.text for document in documents] == ['"Mild" rash', '"so sore']


def test_columns_with_one_heading_are_both_kept():
    documents, _ = corpus("text,tag,tag\nrash,a,b\n", "posts.csv")
    assert documents[0].metadata == {"tag": "a", "tag (column 3)": "b"}


@given(st.lists(st.text('ab ,;|\t"\r\né💊').filter(str.strip), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_a_spreadsheets_quoting(texts, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    documents, _ = corpus(saved.getvalue(), "posts.csv")
    assert [document.text for document in documents] == texts


def test_a_row_a_concept_holds_lists():
    concepts, _ = vocabulary(
        "Code,Name,Synonyms,Alt IDs,Parents,Definition,Obsolete,Replaced by\n"
        "C1,Pain,ache | hurt|Pain,A1|A2,C0,It hurts.,,\nC2,Old pain,,,,,TRUE,C1\n",
        "terms.csv",
    )
    assert concepts == [
        Concept("C1", "Pain", ("ache", "hurt"), ("A1", "A2"), ("C0",), "It hurts."),
        Concept("C2", "Old pain", active=False, successors=("C1",)),
    ]


def test_rows_that_share_a_code_are_one_concept():
    concepts, report = vocabulary("code,name,parent\n01,Pain,A\n02,Rash,\n01,ache,B\n", "terms.csv")
    assert concepts == [Concept("01", "Pain", ("ache",), parents=("A", "B")), Concept("02", "Rash")]
    assert report.problems == []


def test_a_row_a_name_may_say_which_is_preferred_and_which_withdrawn():
    content = "concept_id\tterm\tpreferred\tactive\n1\tache\t0\t1\n1\tPain\t1\t1\n1\tdolor\t0\t0\n"
    assert vocabulary(content, "terms.tsv")[0] == [Concept("1", "Pain", ("ache",))]


def test_bad_vocabulary_rows_are_reported():
    concepts, report = vocabulary("code,name,active\nC1,Pain,\n,Rash,\nC3,Itch,perhaps\nC4,,\n", "terms.csv")
    assert concepts == [Concept("C1", "Pain")]
    assert problems(report) == [("line 3", True), ("line 4", True), ("line 5", True)]


def test_a_vocabulary_without_codes_lists_its_columns():
    with pytest.raises(FormatError, match=r'codes\. The columns found are "name", "size"'):
        vocabulary("name,size\nPain,3\n", "terms.csv")


def test_a_concept_with_only_synonyms_takes_the_first_and_says_so():
    concepts, report = vocabulary("code,name,synonyms\nC1,,ache|hurt\n", "terms.csv")
    assert concepts == [Concept("C1", "ache", ("hurt",))]
    assert problems(report) == [("line 2", False)]


def test_a_row_whose_values_sound_like_headings_is_no_header():
    documents, _ = corpus("state,kind,text\nWA,post,Rash\nID,report,I had a very bad cough\n", "posts.csv")
    assert [document.text for document in documents] == ["Rash", "I had a very bad cough"]


def test_whole_numbers_that_pandas_wrote_with_a_point_lose_it():
    documents, report = corpus("id,text\n1.0,Rash\n20.0,Cough\n", "posts.csv")
    assert [each.id for each in documents] == ["1", "20"]
    assert '"1.0" was read as "1"' in report.notes[-1]
    concepts, _ = vocabulary("code,name,parent\n22253000,Pain,\n25064002,Headache,22253000.0\n", "terms.csv")
    assert concepts[1].parents == ("22253000",)


def test_a_point_that_means_something_stays():
    assert [each.id for each in corpus("id,text\n1.0,Rash\n1.1,Cough\n", "posts.csv")[0]] == ["1.0", "1.1"]
    assert vocabulary("code,name\n250.0,Diabetes\n", "icd9.csv")[0][0].code == "250.0"
