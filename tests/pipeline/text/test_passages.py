from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.passages import passages


def cut(text, limit):
    return [text[slice(*passage.span)] for passage in passages(text, limit)]


def test_passages_overlap_by_a_sentence():
    text = "One is here. Two is here. Six is here. Ten is here."
    assert cut(text, 40) == ["One is here. Two is here. Six is here.", "Six is here. Ten is here."]
    assert all(not passage.cuts for passage in passages(text, 40))


def test_a_sentence_that_is_too_long_is_cut_between_words():
    text = " ".join(f"word{n}" for n in range(100))
    assert all(set(passage.split()) <= set(text.split()) for passage in cut(text, 120))
    assert all(passage.cuts for passage in passages(text, 120))


def test_blank_text_has_no_passages():
    assert cut(" \n ", 100) == []


@given(st.text("ab .\n头", max_size=300), st.integers(8, 80))
def test_passages_fit_and_leave_nothing_out(text, limit):
    spans = [passage.span for passage in passages(text, limit)]
    assert all(0 < end - start <= limit for start, end in spans)
    covered = {place for span in spans for place in range(*span)}
    assert covered >= {place for place, character in enumerate(text) if not character.isspace()}
