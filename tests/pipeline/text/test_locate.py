import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.locate import Quote, locate
from pipeline.text.spans import quote_of


def placed(text, *quotes):
    return locate(
        text, (0, len(text)), [Quote(*each) if isinstance(each, tuple) else Quote(each) for each in quotes]
    )


def test_case_4_collapsed_white_space_keeps_the_documents_own():
    assert placed("sore  throat", "sore throat") == [((0, 12),)]


def test_case_5_a_repeated_quote_takes_each_whole_word_once():
    assert placed("Rash, then rash. He crashed.", "rash", "rash") == [((0, 4),), ((11, 15),)]


def test_a_quote_repeated_more_often_than_the_text_has_it_never_lands_inside_a_word():
    assert set(placed("Rash. He crashed.", "rash", "rash")) == {((0, 4),)}


def test_case_6_the_words_before_choose_the_occurrence():
    assert placed("No pain at rest; pain on walking.", ("pain", "at rest;")) == [((17, 21),)]


def test_a_quote_with_evidence_is_placed_before_one_without():
    assert placed("a rash and rash", "rash", ("rash", "a")) == [((11, 15),), ((2, 6),)]


def test_case_7_a_script_without_spaces_needs_no_word_edges():
    assert placed("服药后头痛加重", "头痛") == [((3, 5),)]


def test_a_short_quote_prefers_a_place_outside_a_longer_one():
    assert placed("chest pain, then pain", "pain", "chest pain") == [((17, 21),), ((0, 10),)]


@pytest.mark.parametrize(
    ("text", "quote", "slice_"),
    [
        ("I can’t sleep.", "can't sleep", "can’t sleep"),
        ("Bad back-ache now", "back ache", "back-ache"),
        ("A rash.", '"Rash."', "rash"),
        ("cafe\u0301 au lait spots", "café au lait spots", "cafe\u0301 au lait spots"),
        ("Große Blasen", "GROSSE blasen", "Große Blasen"),
        ("💊 then 🤢 all day", "🤢", "🤢"),
        ("I use C++ daily", "C++", "C++"),
        ("No fever.\r\nBad\r\ncough.", "bad cough", "Bad\r\ncough"),
    ],
)
def test_typography_does_not_hide_a_quote(text, quote, slice_):
    assert [quote_of(text, each) for each in placed(text, quote)] == [slice_]


def test_half_of_a_coordination_is_discontinuous():
    assert placed("muscle and joint pain", "muscle pain") == [((0, 6), (17, 21))]


@pytest.mark.parametrize("quote", ["hair loss", "", "...", "out hair", "hair out", "out I"])
def test_words_that_are_not_in_the_text_get_no_place(quote):
    assert placed("My hair is falling out. I hate it", quote) == [()]


@given(st.text(max_size=60), st.lists(st.text(max_size=12), max_size=4))
def test_every_place_lies_inside_the_text_and_in_order(text, quotes):
    for segments in placed(text, *quotes):
        edges = [edge for span in segments for edge in span]
        assert edges == sorted(set(edges))
        assert all(0 <= edge <= len(text) for edge in edges)
