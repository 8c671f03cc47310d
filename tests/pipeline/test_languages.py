from dataclasses import replace

import pytest

from pipeline import languages
from pipeline.process import process
from pipeline.text.cues import has_cues
from pipeline.text.normalising import normaliser_of
from pipeline.vocabulary import Concept, Vocabulary
from tests.scripted import context


def coded(text, language, *names):
    """Each record's quote, the name that it was linked to, and whether it is denied."""
    concepts = [Concept(name, name) for name in names]
    made = context(text, concepts=concepts, language=language, similar_phrases=True, built_in_evidence=True)
    records = process(replace(made, vocabulary=Vocabulary(concepts, language=language))).records
    return [(each.mention.quote, each.answer.code, each.mention.denied) for each in records]


@pytest.mark.parametrize(
    ("language", "text", "denied", "name", "quote"),
    [
        ("de", "Kein Fieber, aber Kopfschmerzen.", "Fieber", "Kopfschmerz", "Kopfschmerzen"),
        ("es", "Sin fiebre, pero con erupciones.", "fiebre", "Erupción", "erupciones"),
        ("fr", "Pas de fièvre, mais des maux de tête.", "fièvre", "Mal de tête", "maux de tête"),
    ],
)
def test_names_are_found_in_another_form_and_denied_by_the_languages_cues(
    language, text, denied, name, quote
):
    assert coded(text, language, denied, name) == [(denied, denied, True), (quote, name, False)]


def test_a_name_in_another_order_is_found_across_the_languages_function_words():
    found = coded("Eine Entzündung der Lunge.", "de", "Lunge Entzündung")
    assert found == [("Entzündung der Lunge", "Lunge Entzündung", False)]


def test_a_coordination_shares_its_first_word_where_the_noun_comes_first():
    found = coded("Tiene dolor muscular y articular.", "es", "Dolor muscular", "Dolor articular")
    assert {code for _, code, _ in found} == {"Dolor muscular", "Dolor articular"}


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "Übelkeit", "Uebelkeit"),
        ("de", "Wunde", "Wunden"),
        ("de", "akuter Ausschlag", "akute Ausschläge"),
        ("de", "Oberbauchschmerz", "Oberbauchschmerzen"),
        ("es", "náusea", "nauseas"),
        ("es", "tos", "toses"),
        ("fr", "genou", "genoux"),
        ("ru", "боль", "боли"),
    ],
)
def test_forms_of_a_word_have_one_lemma(language, one, other):
    assert normaliser_of(language).lemmas(one) == normaliser_of(language).lemmas(other)


@pytest.mark.parametrize(("language", "one", "other"), [("de", "Leber", "leben"), ("es", "año", "ano")])
def test_different_words_keep_different_lemmas(language, one, other):
    assert normaliser_of(language).lemmas(one) != normaliser_of(language).lemmas(other)


def test_one_languages_words_are_not_remembered_for_another():
    english, spanish = normaliser_of("en"), normaliser_of("es")
    assert [each.lemmas("feet") for each in (english, spanish, english)] == [("foot",), ("feet",), ("foot",)]
    assert spanish.zipf("dolor") > 4 > english.zipf("dolor")


def test_a_lemma_is_as_common_as_the_word_with_its_accents():
    spanish = normaliser_of("es")
    assert spanish.zipf(*spanish.lemmas("erupciones")) == spanish.zipf("erupción") > 3


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [("zh", "服药后头痛加重", "头痛"), ("yo", "No iba, ko si.", "iba"), ("nl", "Geen koorts.", "koorts")],
)
def test_any_other_language_runs_and_denies_nothing(language, text, name):
    assert coded(text, language, name) == [(name, name, False)]


def test_only_other_languages_have_limits():
    assert all(has_cues(each.code) and not languages.limits(each.code) for each in languages.SUPPORTED)
    dutch, yoruba = (" ".join(languages.limits(code)) for code in ("nl", "yo"))
    assert "no built-in cues" in dutch
    for lack in ("no stemmer", "no dictionary", "no word frequencies"):
        assert lack in yoruba
        assert lack not in dutch


def test_only_english_keeps_the_instances_encoder():
    assert languages.default_encoder("en", "ours") == "ours"
    assert languages.default_encoder("de", "ours") == languages.MULTILINGUAL_ENCODER
