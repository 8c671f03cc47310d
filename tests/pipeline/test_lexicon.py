from pipeline.lexicon import lexicon_of
from pipeline.text.abbreviations import definitions
from pipeline.vocabulary import Concept, Vocabulary


def found(text, *names):
    lexicon = lexicon_of(Vocabulary(Concept(f"C{n}", name) for n, name in enumerate(names)))
    return [text[start:end] for start, end in lexicon.longest_matches(text, definitions(text))]


def test_the_longest_name_wins_and_only_whole_words_match():
    assert found("Chest pain, painting, pain.", "Pain", "Chest pain") == ["Chest pain", "pain"]


def test_plurals_possessives_hyphens_and_british_spelling_match():
    text = "Headaches, Crohn's disease, tumours, oedema, back-pain"
    assert found(text, "Headache", "Crohn disease", "Tumor", "Edema", "Back pain") == text.split(", ")


def test_an_acronym_matches_only_in_capitals_unless_every_name_is():
    assert found("It aids AIDS care", "AIDS", "Fever") == ["AIDS"]
    assert found("a rash", "RASH", "FEVER") == ["rash"]


def test_a_name_does_not_run_across_a_full_stop_or_a_comma():
    assert found("my chest. Pain, in the chest, pain", "Chest pain") == []
    assert found("Deafness, congenital", "Deafness, Congenital") == ["Deafness, congenital"]


def test_a_defined_short_form_means_its_long_form_and_nothing_else():
    text = "Wilson disease (WD) is rare. WD and multiple sites (MS). MS again."
    assert found(text, "Wilson disease", "MS") == ["Wilson disease", "WD", "WD"]


def test_a_name_reads_on_across_a_short_form():
    assert found("von Hippel-Lindau (VHL) disease", "von Hippel-Lindau disease") == [
        "von Hippel-Lindau (VHL) disease"
    ]


def test_a_word_that_ends_very_many_names_is_not_a_mention():
    rivers = [f"Number{n} River" for n in range(150)]
    assert found("The river Number7 River", "River", *rivers) == ["Number7 River"]


def test_a_script_without_spaces_matches_inside_a_run_of_characters():
    assert found("服药后头痛加重", "头痛") == ["头痛"]
