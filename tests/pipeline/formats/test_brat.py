import pytest

from pipeline.documents import Annotation
from pipeline.formats import FormatError
from tests.pipeline.formats.reading import corpus, problems, zipped

TEXT = "Muscle and joint pain.\nNo café rash."
MARKS = (
    "N1\tReference T1 HP:0003326\tMyalgia\nT1\tSymptom 0 6;17 21\tMuscle pain\n"
    "T2\tSymptom 31 35\trash\nA1\tNegation T2\nR1\tWith Arg1:T1 Arg2:T2\t\n#1\tAnnotatorNotes T1\tSure\n"
)
MENTIONS = (
    Annotation(((0, 6), (17, 21)), ("HP:0003326",), label="Symptom"),
    Annotation(((31, 35),), denied=True, label="Symptom", answered=False),
)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_marks_fit_their_text_even_after_line_ends_were_converted(ending):
    files = {
        "7.txt": TEXT.replace("\n", ending),
        "7.ann": MARKS.replace("\n", ending),
        "annotation.conf": "x",
    }
    (document,), report = corpus(zipped(files), "marked.zip")
    assert (document.id, document.text, document.annotations, report.problems) == ("7", TEXT, MENTIONS, [])


def test_an_empty_file_of_marks_says_that_there_is_no_mention_and_a_missing_one_says_nothing():
    documents, _ = corpus(zipped({"1.txt": "Well", "1.ann": "", "2.txt": "Unread"}), "marked.zip")
    assert [(each.id, each.annotations) for each in documents] == [("1", ()), ("2", None)]


def test_bad_marks_are_reported_by_line():
    marks = "T1\tSymptom 1 7\tMuscle\nT2 Symptom 0 6 Muscle\nT3\tSymptom 90 94\trash\n"
    (document,), report = corpus(zipped({"7.txt": TEXT, "7.ann": marks}), "marked.zip")
    assert (document.annotations, document.lost) == ((), 3)
    assert sorted(problems(report)) == [(f"line {number}", True) for number in (1, 2, 3)]


def test_marks_alone_ask_for_their_text():
    with pytest.raises(FormatError, match=r"needs its text, 7\.txt"):
        corpus(MARKS, "7.ann")
