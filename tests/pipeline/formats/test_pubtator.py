import pytest

from pipeline.documents import Annotation, Document
from pipeline.formats import FormatError
from tests.pipeline.formats.reading import corpus, problems

TEXT = "1|t|Rash\n1|a|Aspirin and fever.\n"
GOLD = (
    f"\n{TEXT}1\t0\t4\tRash\tDisease\t MESH:D1 \n1\t5\t12\tAspirin\tChemical\t-1\n"
    "1\t17\t22\tfever\tDisease\tD2|-1|D3+D4\tpart|part\n1\tCID\tD9\tD1\n\n2|t|Nothing\n2|a|\n"
)
DOCUMENTS = [
    Document(
        "1",
        "Rash Aspirin and fever.",
        (
            Annotation(((0, 4),), ("MESH:D1",), label="Disease"),
            Annotation(((5, 12),), (), label="Chemical"),
            Annotation(((17, 22),), ("D2", "D3", "D4"), label="Disease"),
        ),
    ),
    Document("2", "Nothing", ()),
]


@pytest.mark.parametrize("content", [GOLD, GOLD.replace("\n", "\r\n"), GOLD.replace("\n\n", "\n")])
def test_composites_no_concept_and_relations_are_understood(content):
    documents, report = corpus(content, "gold.txt")
    assert (documents, report.format, report.problems) == (DOCUMENTS, "PubTator", [])


def test_a_file_with_no_mentions_is_not_gold():
    assert corpus(TEXT, "plain.txt")[0][0].annotations is None


def test_a_label_keeps_one_type():
    documents, _ = corpus(GOLD, "gold.txt", label="chemical")
    assert [document.annotations for document in documents] == [DOCUMENTS[0].annotations[1:2], ()]


def test_an_unused_label_lists_those_that_are_used():
    with pytest.raises(FormatError, match='Its types are "Chemical", "Disease"'):
        corpus(GOLD, "gold.txt", label="Gene")


@pytest.mark.parametrize(
    "line", ["1\t1\t5\tRash\tD\tD1", "1\t20\t99\tRash\tD\tD1", "2\t0\t4\tRash\tD\tD1", "1 0 4 Rash D D1"]
)
def test_a_mention_that_does_not_fit_is_skipped_and_reported(line):
    documents, report = corpus(f"{TEXT}{line}\n1\t17\t22\tfever\tD\tD2\n", "gold.txt")
    assert [mention.codes for mention in documents[0].annotations] == [("D2",)]
    assert report.skipped == 1
    assert report.problems[0].place.startswith("line 3")


def test_a_mention_that_differs_only_in_spacing_is_kept_and_reported():
    documents, report = corpus(f"{TEXT}1\t0\t4\tRash  \tD\tD1\n", "gold.txt")
    assert documents[0].annotations[0].segments == ((0, 4),)
    assert problems(report) == [('line 3 (document "1")', False)]


def test_a_document_twice_in_a_row_is_read_once():
    documents, report = corpus(TEXT + TEXT, "gold.txt")
    assert len(documents) == 1
    assert problems(report) == [("line 3", True)]


@pytest.mark.parametrize(("start", "text"), [(5, "Rash fever"), (6, "Rash  fever")])
def test_a_blank_after_the_title_counts_only_if_the_offsets_count_it(start, text):
    documents, report = corpus(f"1|t|Rash \n1|a|fever\n1\t{start}\t{start + 5}\tfever\tD\tD1\n", "gold.txt")
    assert (documents[0].text, report.problems) == (text, [])
