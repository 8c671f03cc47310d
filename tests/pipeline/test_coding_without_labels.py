"""Whole documents through the pipeline, with no language model, no learner and no decisions."""

from dataclasses import replace

import pytest

from pipeline.documents import Annotation, Document
from pipeline.formats import Report, read_vocabulary
from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.memory import Memory, MemoryEntry
from pipeline.process import process
from pipeline.records import AnswerKind
from pipeline.vocabulary import Concept
from tests.scripted import Script, context, quotes

NAMES = (
    "type 1 diabetes|diabetes 1|"
    "Sjögren syndrome|Meniere disease|alpha-thalassemia|thalassemia|type 2 diabetes|diabetes|nevus|"
    "vitamin B12 deficiency|Crohn's disease|ear pain|hepatitis|hepatitis A|chronic kidney disease|"
    "urinary tract infection|muscle pain|joint pain|back pain|neck pain|drowsiness|tooth loss|"
    "β-lactam allergy|von Willebrand disease|foot ulcer|hand ulcer|hand and foot ulcer syndrome"
)
TERMS = (
    *(Concept(name, name) for name in NAMES.split("|")),
    Concept("was", "Wiskott-Aldrich syndrome", ("WAS",)),
    Concept("all", "Acute lymphoblastic leukemia", ("ALL",)),
)
PLACES = (
    Concept("us", "United States"),
    Concept("fr", "France"),
    Concept("mx", "Mexico"),
    Concept("tx-mx", "Texas", definition="Town in Mexico", parents=("mx",)),
    Concept("tx", "Texas", definition="Region in United States", parents=("us",)),
    Concept("ky", "Kentucky", definition="Region in United States", parents=("us",)),
    Concept("paris-ky", "Paris", definition="Town in Kentucky, United States", parents=("ky",)),
    Concept("paris-fr", "Paris", definition="Town in France", parents=("fr",)),
    Concept("paris-tx", "Paris", definition="Town in Texas, United States", parents=("tx",)),
    *(Concept(f"town-{n}", f"Springfield {n}", parents=("us",)) for n in range(30)),
)


def records(text, concepts=TERMS, script=None, **changes):
    made = context(text, script, concepts=concepts, similar_phrases=True)
    return process(replace(made, **changes)).records


def coded(*arguments, **changes):
    return [(each.mention.quote, each.answer.code) for each in records(*arguments, **changes)]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Sjogren syndrome and Ménière disease.", ["Sjögren syndrome", "Meniere disease"]),
        ("Carrier of α-thalassemia.", ["alpha-thalassemia"]),
        ("Has a beta lactam allergy.", ["β-lactam allergy"]),
        ("Known diabetes type 2.", ["type 2 diabetes"]),
        ("Known type II diabetes.", ["type 2 diabetes"]),
        ("A pain in my back.", ["back pain"]),
        ("Vitamin B-12 deficiency.", ["vitamin B12 deficiency"]),
        ("Vitamin B 12 deficiency.", ["vitamin B12 deficiency"]),
        ("Several nevi.", ["nevus"]),
        ("Early teeth loss.", ["tooth loss"]),
        ("He has Chron's disease.", ["Crohn's disease"]),
        ("A urinary tract infectoin.", ["urinary tract infection"]),
        ("Some pain.", []),
        ("Pain with joint pain, joint pain.", ["joint pain"] * 2),
        ("With my diabetes I feel tired.", ["diabetes"]),
        ("Her diabetes type I is mild.", ["type 1 diabetes"]),
        ("A nevus \U0001dff3.", ["nevus"]),
        ("I felt a bit drowsy.", ["drowsiness"]),
        ("PATIENT WAS SEEN TODAY. ALL WOUNDS ARE DRY.", []),
        ("A boy with WAS, and later ALL.", ["was", "all"]),
        ("Site: left ear\nPain score: 0", []),
        ("Some left ear\npain since May.", ["ear pain"]),
        ("She had hepatitis a year ago.", ["hepatitis"]),
        ("She had hepatitis A years ago.", ["hepatitis A"]),
        ("CKD (chronic kidney disease) is common. CKD worsens.", ["chronic kidney disease"] * 3),
        ("Urinary tract infections (UTIs) recur. One UTI was severe.", ["urinary tract infection"] * 3),
        ("Von Willebrand (VW) disease. VW disease is rare. VW cars.", ["von Willebrand disease"] * 2),
        ("A hand and foot ulcer.", ["hand and foot ulcer syndrome"]),
        ("A hand or foot ulcer.", ["hand ulcer", "foot ulcer"]),
        ("Neck and joint paining.", ["neck pain", "joint pain"]),
        ("Neck, muscle and joint pain.", ["neck pain", "muscle pain", "joint pain"]),
    ],
)
def test_a_name_is_found_however_it_is_written_and_only_where_it_is_meant(text, codes):
    assert [code for _, code in coded(text)] == codes


def test_a_phrase_that_is_only_like_a_name_is_held():
    [record] = records("I felt a bit drowsy.")
    assert record.mention.readers == {"similar"}
    assert not DEFAULT_RULE.ships(record)


def test_a_language_models_boundary_stands_against_a_similar_phrase():
    [record] = records("I felt a bit drowsy.", script=Script(read=quotes("bit drowsy")))
    assert (record.mention.quote, record.mention.readers) == ("bit drowsy", {"model", "similar"})


def test_many_concepts_with_one_name_crowd_out_nothing():
    concepts = (*(Concept(f"R{n}", "Rash") for n in range(500)), Concept("H", "Headache"))
    rash, headaches = records("A rash and headaches.", concepts)
    assert (rash.mention.quote, headaches.menu[0].name) == ("rash", "Headache")


def test_roots_stray_synonyms_and_ordinary_words_outside_the_subject_are_not_proposed():
    concepts = (
        Concept("root", "Findings"),
        Concept("S", "Symptoms", parents=("root",)),
        *(Concept(f"S{n}", f"Symptom {n}", ("Included",) * (n < 3), parents=("S",)) for n in range(60)),
        Concept("fever", "Fever", parents=("S",)),
        Concept("M", "Modifier", parents=("root",)),
        *(Concept(name, name, parents=("M",)) for name in ("Mild", "Paroxysmal")),
    )
    found = process(context("Findings included mild fever, paroxysmal.", concepts=concepts)).records
    assert [each.mention.quote for each in found] == ["fever", "paroxysmal"]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Rain closed roads in Paris, Texas.", ["paris-tx", "tx"]),
        ("Kentucky had floods. Roads closed in Paris.", ["ky", "paris-ky"]),
        ("From Paris, France they flew to Paris, Kentucky.", ["paris-fr", "fr", "paris-ky", "ky"]),
    ],
)
def test_the_other_mentions_choose_among_concepts_with_one_name(text, codes):
    assert [code for _, code in coded(text, PLACES)] == codes


def test_a_precedent_counts_unless_the_context_says_otherwise():
    memory = Memory({"paris": MemoryEntry("Paris", {("paris-ky",): 2})})
    assert coded("Rain closed roads in Paris.", PLACES, memory=memory) == [("Paris", "paris-ky")]
    elsewhere = records("Rain closed roads in Paris, Texas.", PLACES, memory=memory)[0]
    assert (elsewhere.answer.code, elsewhere.check.contested) == ("paris-tx", True)
    assert not DEFAULT_RULE.ships(elsewhere)


def test_the_leads_ruling_stands_in_any_context():
    memory = Memory({"paris": MemoryEntry("Paris", {("paris-ky",): 1}, ruled=True)})
    assert coded("Roads closed in Paris, Texas.", PLACES, memory=memory)[0] == ("Paris", "paris-ky")


def test_a_model_is_told_what_tells_lines_with_one_name_apart():
    script = Script(read=quotes("Paris"))
    records("Rain in Paris.", PLACES, script)
    prompts = [call.prompt for call in script.calls if call.kind in ("pick", "judge")]
    assert prompts
    assert all("Paris: Town in France" in each and "France: " not in each for each in prompts)


def test_given_mentions_are_linked_afresh_and_nothing_else_is_read():
    text = "No hepatitis, a nevus, qqq."
    marks = (Annotation(((3, 12),), ("nevus",)), Annotation(((23, 26),), ("nevus",), denied=True))
    made = context(text, concepts=TERMS, given=True)
    denied, nonsense = process(replace(made, document=Document("doc", text, marks))).records
    assert (denied.answer.code, denied.mention.denied) == ("hepatitis", True)
    assert (nonsense.answer.kind, nonsense.mention.denied) == (AnswerKind.NONE_ON_MENU, False)


def test_with_the_public_vocabularies_ordinary_words_give_nothing_and_paris_is_in_texas(shared):
    def concepts(path):
        with (shared / "data" / path).open("rb") as file:
            return tuple(read_vocabulary(file, path, Report()))

    for path in ("hpo/hp.obo", "medic/medic-2012.tsv"):
        near = [each for each in concepts(path) if {"all", "included"} & {n.lower() for n in each.names}]
        assert near
        assert coded("All were included.", near) == []
    found = coded("Rain closed roads in Paris, Texas.", concepts("places/places.tsv"))
    assert found == [("Paris", "4717560"), ("Texas", "4736286")]


@pytest.mark.parametrize(
    ("names", "text", "codes"),
    [
        ("troponin|troponin I", "Troponin I was raised.", ["troponin I"]),
        ("Xi|IV infusion", "On 11 May, 4 infusions. Then an IV infusion.", ["IV infusion"]),
        ("York|New York", "He moved to New\nYork.", ["New York"]),
        ("MI|HIV|ALL|WAS", "PMH: MI 2019 AND HIV. ALL CLEAR. PATIENT WAS SEEN BY Dr Lee", ["MI", "HIV"]),
        ("hepatitis|hepatitis A", "SHE HAD HEPATITIS A YEAR AGO.", ["hepatitis"]),
        ("chest pain", "Site: chest\tPain: 0. Site: chest - Pain: 0. SITE: CHEST\nPAIN SCORE: 0", []),
        ("dog|Canis lupus|Felis catus|Ovis aries", "A dog, not Felis catus.", ["dog", "Felis catus"]),
        ("left to right shunt|nut allergy", "A right to left shunt, an allergy to nuts.", ["nut allergy"]),
        ("service agreement", 'A service agreement ("SA"). The SA ends.', ["service agreement"] * 3),
        ("chronic kidney disease", "CKD [chronic kidney disease]. CKD.", ["chronic kidney disease"] * 3),
        ("dropsy|drowsiness", "I feel a bit drowsy.", ["drowsiness"]),
        ("DVT|nevus", "Two DVTs.", ["DVT"]),
        ("lambda light chain|πυρετός", "A λ light chain. ΠΥΡΕΤΟΣ.", ["lambda light chain", "πυρετός"]),
        ("skin cancer|lung cancer", "Skin, gastric and/or lung cancer.", ["skin cancer", "lung cancer"]),
        ("hepatitis B|hepatitis C", "Hepatitis B and C.", ["hepatitis C", "hepatitis B"]),
    ],
)
def test_texts_from_other_fields(names, text, codes):
    found = coded(text, [Concept(name, name) for name in names.split("|")])
    assert [code for _, code in found] == codes


def test_a_small_vocabularys_root_and_a_word_of_three_concepts_are_proposed():
    pains = [Concept("pain", "pain"), *(Concept(n, f"{n} pain", ("cold",), parents=("pain",)) for n in "xyz")]
    assert [quote for quote, _ in coded("Pain all day, and a cold.", pains)] == ["Pain", "cold"]


def test_only_a_comma_or_in_puts_two_places_together():
    found = coded("From Paris, Texas to Paris, France.", PLACES)
    assert [code for _, code in found] == ["paris-tx", "tx", "paris-fr", "fr"]
