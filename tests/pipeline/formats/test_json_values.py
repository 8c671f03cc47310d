import json
from io import BytesIO
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.documents import Document
from pipeline.formats import FormatError, Report, limits, read_corpus, source
from tests.pipeline.formats.reading import chosen_corpus, corpus, problems, vocabulary

POSTS = [{"id": 1, "text": "A rash", "age": 41}, {"id": "007", "text": "No fever", "age": None}]
READ = [Document("1", "A rash", metadata={"age": "41"}), Document("007", "No fever")]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(POSTS),
        json.dumps(POSTS, indent=2).encode("utf-16"),
        json.dumps({"count": 2, "tags": ["a"], "data": POSTS, "next": None}),
        json.dumps({"title": "Posts", "documents": POSTS}, indent=1),
        "\r\n".join(map(json.dumps, POSTS)),
        "\n".join(json.dumps(each, indent=2) for each in POSTS),
    ],
)
def test_json_reads_the_same_however_it_is_laid_out(content):
    documents, report = corpus(content, "posts.json")
    assert (documents, report.problems) == (READ, [])


def test_one_object_is_one_document():
    assert corpus('{\n  "text": "Rash"\n}', "post.json")[0] == [Document("post-1", "Rash")]


def test_a_list_of_concepts_is_a_vocabulary():
    concepts, _ = vocabulary('{"concepts": [{"id": "C1", "label": "Pain", "aliases": ["ache"]}]}', "a.json")
    assert [(each.code, each.names) for each in concepts] == [("C1", ("Pain", "ache"))]


def test_fields_can_be_chosen():
    documents, _ = chosen_corpus('[{"n": 4, "said": "Rash"}]', "a.json", columns={"text": "said", "id": "n"})
    assert documents == [Document("4", "Rash")]


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1), st.integers(1, 40))
def test_it_does_not_matter_where_the_chunks_end(texts, chunk):
    content = json.dumps([{"text": f"a{each}", "size": 1.5e300, "seen": False} for each in texts])
    with patch.object(source, "_CHUNK_CHARACTERS", chunk):
        documents, _ = corpus(content, "posts.json")
    assert [each.text for each in documents] == [f"a{each}" for each in texts]


def test_a_list_on_one_line_streams():
    file = BytesIO(json.dumps([{"text": "A rash. " * 500}] * 3000).encode())
    documents = read_corpus(file, "posts.json", Report())
    next(documents)
    assert file.tell() < len(file.getvalue()) / 10


def test_a_bad_item_is_reported_by_number_and_line():
    documents, report = corpus('[\n{"text": "Rash"},\n7,\n{"text": []}\n]', "posts.json")
    assert len(documents) == 1
    assert problems(report) == [("item 2, line 3", True), ("item 3, line 4", True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "Rash"},\n{"text": "Cou', "line 2 of posts.json, the JSON is broken or cut short"),
        ('[{"text": "Rash"}', "a comma or ] is expected"),
        ("[" * 100_000, f"limit of {limits.NESTING} levels"),
        ('[{"text": "a", "metadata": {"a": ' + "[" * 101 + "]" * 101 + "}}]", "limit of 100 levels"),
    ],
    ids=["in a string", "after an item", "endless", "deep metadata"],
)
def test_broken_json_is_refused_with_its_place(content, message):
    with pytest.raises(FormatError, match=message):
        corpus(content, "posts.json")
