from dataclasses import replace

from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.learner.learner import DecodingOptions, Learner
from pipeline.process import process
from tests.pipeline.learning.training_data import ScriptedTagger
from tests.scripted import Script, context, quotes


def records(text, chances, script=None, **options):
    learner = Learner(ScriptedTagger(chances), decoding=DecodingOptions(**options))
    return process(replace(context(text, script), learner=learner)).records


def quoted(*arguments, **options):
    return [record.mention.quote for record in records(*arguments, **options)]


def test_the_tagger_corroborates_a_name_even_when_it_is_denied():
    [record] = records("No nausea.", {"nausea": [0.9]})
    assert record.mention.readers == {"learned", "lexicon"}
    assert (record.mention.confidence, record.mention.denied, DEFAULT_RULE.ships(record)) == (0.9, True, True)


def test_a_name_that_the_tagger_doubts_goes_and_a_models_quote_stays():
    assert quoted("A cold day, so woozy.", {}, Script(read=quotes("woozy"))) == ["woozy"]


def test_the_taggers_boundary_stands_and_the_rivals_are_kept():
    [record] = records("Bad chest pain.", {"pain": [0.7], "Bad chest pain": [0.2]})
    assert (record.mention.quote, set(record.mention.alternatives)) == ("pain", {((0, 14),), ((4, 14),)})


def test_mentions_nest_only_where_the_examples_did():
    chances = {"pain": [0.8], "odd pain": [0.9]}
    assert quoted("An odd pain.", chances) == ["odd pain"]
    assert quoted("An odd pain.", chances, nests=True) == ["odd pain", "pain"]


def test_a_doubtful_repeat_follows_the_documents_other_uses():
    assert quoted("woozy", {"woozy": [0.3]}) == []
    assert quoted("woozy, woozy, woozy", {"woozy": [0.3, 0.99]}) == ["woozy"] * 3


def test_a_short_form_follows_its_long_form():
    text = "Brain fog (BF). BF again."
    assert quoted(text, {"Brain fog": [0.99]}) == ["Brain fog", "BF", "BF"]
    assert quoted(text, {"BF": [0.5]}) == []
    assert quoted("BF again.", {"BF": [0.5]}) == ["BF"]


def test_without_complete_text_the_tagger_only_weeds():
    chances = {"woozy": [0.99], "nausea": [0.99]}
    [record] = records("A cold day: woozy, nausea.", chances, proposes=False)
    assert (record.mention.quote, record.mention.readers) == ("nausea", {"lexicon"})


def test_a_coordination_is_split_where_people_mark_the_parts():
    text, chances = "Bad muscle and joint pain.", {"muscle and joint pain": [0.9]}
    assert quoted(text, chances) == ["muscle and joint pain"]
    parts = records(text, chances, splits=True)
    assert [(each.mention.quote, each.mention.confidence) for each in parts] == [
        ("muscle pain", 0.9),
        ("joint pain", 0.9),
    ]


def test_a_control_character_is_no_obstacle():
    assert quoted("fever\x1fnausea", {"nausea": [0.9]}) == ["nausea"]
