import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.documents import Annotation, Document, Status
from pipeline.formats import FormatError
from pipeline.formats.native import concept_line, document_line
from pipeline.vocabulary import Concept
from tests.pipeline.formats.reading import corpus, problems, vocabulary

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\x00"), min_size=1).filter(str.strip)
WORDS = TEXTS.map(str.strip)


@st.composite
def documents(draw):
    text = draw(TEXTS)
    edges = st.lists(st.integers(0, len(text)), unique=True, max_size=6).map(sorted)
    segments = edges.map(lambda at: tuple(zip(at[::2], at[1::2], strict=False)))
    annotation = st.builds(
        Annotation,
        segments=segments,
        codes=st.lists(WORDS, max_size=2).map(tuple),
        denied=st.booleans(),
        label=st.sampled_from(["", "Disease"]),
        status=st.none() | st.sampled_from(Status),
        answered=st.booleans(),
    )
    annotations = draw(st.none() | st.lists(annotation, max_size=3).map(tuple))
    metadata = draw(st.dictionaries(TEXTS, TEXTS, max_size=2))
    rejections = tuple(draw(st.lists(segments.filter(bool), max_size=2)))
    return Document(draw(WORDS), text, annotations, metadata, rejections, draw(st.none() | segments))


@given(documents())
def test_a_written_document_reads_back_the_same(document):
    line = document_line(document)
    assert len(line.splitlines()) == 1
    read, report = corpus(line, "export.jsonl")
    assert (read, report.problems) == ([document], [])


@given(st.lists(WORDS, min_size=7, max_size=7, unique=True), st.booleans())
def test_a_written_concept_reads_back_the_same(words, active):
    code, name, synonym, alt, parent, definition, successor = words
    concept = Concept(code, name, (synonym,), (alt,), (parent,), definition, active, (successor,))
    assert vocabulary(concept_line(concept), "terms.jsonl")[0] == [concept]


def test_quotes_are_sliced_from_the_text():
    mentions = (Annotation(((0, 6), (17, 21)), ("C1",), status=Status.HELD), Annotation(()))
    line = document_line(Document("007", "Muscle and joint pain", mentions))
    assert json.loads(line) == {
        "id": "007",
        "text": "Muscle and joint pain",
        "mentions": [
            {
                "spans": [[0, 6], [17, 21]],
                "quote": "Muscle pain",
                "codes": ["C1"],
                "denied": False,
                "status": "held",
            },
            {"spans": [], "quote": "", "codes": [], "denied": False},
        ],
    }
    read, report = corpus(line, "records.jsonl")
    assert (read[0].annotations, report.problems) == (mentions, [])


def mention_line(**mention):
    return json.dumps({"id": "1", "text": "💊 gave me a rash", "mentions": [mention]})


@pytest.mark.parametrize(
    "mention",
    [
        {"spans": [[13, 16]], "quote": "rash"},
        {"spans": [[13, 17]]},
        {"spans": [[4, 4]]},
        {"spans": [[-4, 2]]},
        {"spans": [[0, 5], [3, 8]]},
        {"spans": [12, 16]},
        {"spans": [[0.5, 2]]},
        {"start": 12, "end": 16},
        {"spans": [[12, 16]], "status": "done"},
        {"spans": [[12, 16]], "denied": "perhaps"},
        {"spans": [[12, 16]], "codes": [{"id": 1}]},
    ],
)
def test_a_bad_mention_is_skipped_and_its_document_kept(mention):
    read, report = corpus(mention_line(**mention), "gold.jsonl")
    assert read[0].annotations == ()
    assert problems(report) == [('line 1 (document "1")', True)]


@pytest.mark.parametrize(("spans", "kept"), [([[13, 16]], ((13, 16),)), ([[13, 17]], ())])
def test_misplaced_records_can_be_kept_for_scoring(spans, kept):
    read, report = corpus(
        mention_line(spans=spans, quote="rash", codes=[]), "records.jsonl", keep_misplaced=True
    )
    assert read[0].annotations == (Annotation(kept),)
    assert (report.problem_count, report.skipped) == (1, 0)


def test_values_are_read_as_other_programs_write_them():
    read, _ = corpus(mention_line(spans=[[12.0, "16"]], codes=271807003, denied="false"), "gold.jsonl")
    assert read[0].annotations == (Annotation(((12, 16),), ("271807003",), denied=False),)
    assert corpus('{"Post_ID": 7, "Body": "Rash"}', "posts.jsonl")[0] == [Document("7", "Rash")]


@pytest.mark.parametrize(
    ("answer", "answered"), [("no_concept", True), ("no_answer", False), ("none_on_menu", False)]
)
def test_the_answer_field_says_why_there_are_no_codes(answer, answered):
    read, _ = corpus(mention_line(spans=[[12, 16]], codes=[], answer=answer), "records.jsonl")
    assert read[0].annotations[0].answered is answered


def test_bad_lines_are_reported_and_the_rest_are_read():
    lines = ['{"text": "Rash"}', "", '{"text": "cut', "[1]", '{"age": 3}', '{"a":' * 100_000, '{"text": []}']
    read, report = corpus("\n".join(lines), "posts.jsonl")
    assert read == [Document("posts-1", "Rash")]
    assert problems(report) == [(f"line {number}", True) for number in range(3, 8)]


def test_a_file_with_no_text_field_lists_its_fields():
    with pytest.raises(FormatError, match='only "id", "age"'):
        corpus('{"id": 1, "age": 3}\n', "posts.jsonl")


def test_a_mention_without_a_codes_field_does_not_claim_that_no_concept_exists():
    assert corpus(mention_line(spans=[[12, 16]]), "spans.jsonl")[0][0].annotations[0].answered is False
