import pytest

from pipeline.vocabulary import Concept
from reviewapp.vocabularies import encoder_client
from reviewapp.vocabularies.search import menu, search
from tests import builders
from tests.fakes import SYMPTOMS


@pytest.fixture
def no_encoder(monkeypatch, letters):
    def refuse(*_):
        raise encoder_client.EncoderUnavailable

    monkeypatch.setattr(encoder_client, "page_index", refuse)


def codes(found):
    return [hit.code for hit in found.hits]


@pytest.mark.parametrize("query", ["pain", "ache", "C9", " c9 ", "PAIN"])
def test_an_exact_match_comes_before_any_number_of_near_ones(project, letters, query):
    sites = [Concept(f"C9{n}", f"Pain in site {n}") for n in range(60)]
    vocabulary = builders.vocabulary(project, [*sites, Concept("C9", "Pain", ("ache",))])
    assert codes(search(vocabulary, query))[0] == codes(menu(vocabulary, query))[0] == "C9"


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("dro", "S:1"),
        ("dr", "S:1"),
        ("pain mus", "S:8"),
        ("old_4", "S:4"),
        ("10", "S:10"),
        ("nausia", "S:5"),
        ("comon cold", "S:11"),
        ("头痛", "Z:1"),
        ("wilson’s", "Z:2"),
    ],
)
def test_names_codes_and_misspellings_need_no_encoder(project, no_encoder, query, code):
    others = [Concept("Z:1", "偏头痛发作"), Concept("Z:2", "Wilson's disease")]
    found = search(builders.vocabulary(project, [*SYMPTOMS, *others]), query)
    assert (codes(found)[0], found.by_meaning) == (code, False)


def test_the_encoder_adds_what_shares_no_word(vocabulary):
    found = search(vocabulary, "muscle pain")
    assert [hit.match for hit in found.hits[:2]] == ["exact", "meaning"]


def test_retired_concepts_and_other_branches_are_not_offered(vocabulary):
    assert "S:13" not in codes(search(vocabulary, "vapours"))
    assert set(codes(search(vocabulary, "severe", ["S:7"]))) == {"S:7", "S:8", "S:9", "S:10"}


@pytest.mark.parametrize("query", ["", "%", "' & !(", "a:* | b", "\0", "\\", "x" * 5000])
def test_a_query_is_only_text(no_encoder, vocabulary, query):
    assert codes(search(vocabulary, query)) == []
