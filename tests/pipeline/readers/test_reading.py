import pytest

from pipeline.readers.reading import read
from pipeline.verdicts import Cause
from tests.scripted import SECOND, Script, context, quotes


def summary(reading):
    return sorted((mention.quote, *sorted(mention.readers)) for mention in reading.mentions)


def test_merging_keeps_who_found_what():
    script = Script(read=quotes("nausea", "out of it"))
    reading = read(context("Nausea, a rash, and out of it.", script))
    assert summary(reading) == [("Nausea", "lexicon", "model"), ("out of it", "model"), ("rash", "lexicon")]


def test_rival_boundaries_are_one_mention_with_an_alternative():
    [mention] = read(context("A bad headache.", Script(read=quotes("bad headache")))).mentions
    assert (mention.segments, mention.alternatives) == (((2, 14),), (((6, 14),),))


def test_a_name_deep_inside_a_long_quote_is_a_mention_of_its_own():
    text = "woke up three times in the night with a rash"
    assert summary(read(context(text, Script(read=quotes(text))))) == [("rash", "lexicon"), (text, "model")]


def test_case_10_a_quoted_coordination_is_two_mentions():
    reading = read(context("muscle and joint pain", Script(read=quotes("muscle and joint pain"))))
    assert {mention.segments for mention in reading.mentions} == {((0, 6), (17, 21)), ((11, 21),)}


@pytest.mark.parametrize(
    ("quote", "kept", "denied"), [("no nausea", "nausea", True), ("no appetite", "no appetite", False)]
)
def test_a_cue_inside_a_quote_is_a_denial_only_before_a_name(quote, kept, denied):
    [mention] = read(context(f"I have {quote}.", Script(read=quotes(quote)))).mentions
    assert (mention.quote, mention.denied, mention.alternatives) == (kept, denied, ())


def test_a_quote_that_cannot_be_placed_is_kept_once_without_control_characters():
    script = Script(read=quotes("hair\0loss", "hair loss", " "))
    [mention] = read(context("My hair is falling out.", script)).mentions
    assert (mention.segments, mention.quote, mention.passage) == ((), "hair loss", (0, 23))


def test_the_second_reader_adds_what_was_missed_and_corroborates_nothing_that_it_was_shown():
    script = Script(second=quotes("rash", "woozy"))
    reading = read(context("A rash, and woozy.", script, second=SECOND))
    assert summary(reading) == [("rash", "lexicon"), ("woozy", "second")]
    assert 'Already found: ["rash"]' in script.calls[-1].prompt


@pytest.mark.parametrize("padding", range(0, 44, 4))
@pytest.mark.parametrize("filler", ["Fine. ", "so on "])
def test_case_8_a_mention_at_a_passage_edge_is_found_once_and_denied(padding, filler):
    def reader(call):
        return quotes(*[words for words in ("chest pain", "chest", "pain") if words in call.prompt][:1])

    opening = filler * 8 + "o" * padding + " "
    text = opening + "Denies chest pain today." + " Fine." * 12
    script = Script(read=reader)
    [mention] = read(context(text, script, passage_bytes=80, lexicon=False)).mentions
    assert script.count("read") > 1
    assert (mention.segments, mention.denied) == (((len(opening) + 7, len(opening) + 17),), True)


def test_case_9_a_broken_reply_is_retried_and_then_reported_and_the_rest_is_kept():
    def reader(call):
        if "woozy" in call.prompt:
            return '{"mentions": [{"quote": "wo'
        return quotes(*[words for words in ("shaky", "clammy") if words in call.prompt])

    text = "I felt shaky. It went. Then woozy now. It went. Last clammy."
    script = Script(read=reader)
    reading = read(context(text, script, passage_bytes=34))
    assert summary(reading) == [("clammy", "model"), ("shaky", "model")]
    [unread] = reading.unread
    assert (unread.reader, unread.cause) == ("model", Cause.BAD_JSON)
    assert "woozy" in text[slice(*unread.span)]
    assert script.count("read") == 4


def test_a_list_that_fills_up_with_real_mentions_is_asked_for_again_with_more_room():
    names = ["woozy", "shaky", "clammy", "puffy", "achy", "jumpy", "itchy"]
    replies = iter([quotes(*names[:4]), quotes(*names)])
    reading = read(context(", ".join(names), Script(read=lambda call: next(replies))))
    assert [mention.quote for mention in reading.mentions] == names


def test_case_21_text_that_looks_like_code_reaches_the_model_as_it_is():
    text = "=1+1 <b>x</b> {{ 7*7 }} {% raw %}"
    script = Script()
    read(context(text, script))
    assert script.calls[0].prompt.startswith(f"Text: {text}\n")
