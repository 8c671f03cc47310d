import pytest

from pipeline.vocabulary import Concept, Vocabulary
from tests.fakes import SYMPTOMS

CODED = Vocabulary(
    [
        Concept("MESH:D001943", "Breast Neoplasms", alt_codes=("OMIM:114480", "HP:0000001")),
        Concept("HP:0002671", "Basal cell carcinoma"),
        Concept("HP:0000001", "All"),
        Concept("A:7", "Seven"),
        Concept("B:7", "Another seven"),
        Concept("271782001", "Drowsy"),
    ]
)


@pytest.mark.parametrize(
    ("written", "codes"),
    [
        ("D001943", ["MESH:D001943"]),
        (" MESH:D001943", ["MESH:D001943"]),
        ("HP_0002671", ["HP:0002671"]),
        ("omim:114480", ["MESH:D001943"]),
        ("SCTID:271782001", ["271782001"]),
        ("HP:0000001", ["HP:0000001"]),
        ("7", []),
        ("MP:0002671", []),
    ],
)
def test_case_20_a_code_is_known_in_any_spelling_that_fits_one_concept(written, codes):
    assert [concept.code for concept in CODED.resolve(written)] == codes


def test_names_belong_only_to_current_concepts_inside_the_branches():
    vocabulary = Vocabulary(SYMPTOMS, ["S:0"])
    assert [concept.code for concept in vocabulary.named(" muscle  PAIN")] == ["S:8"]
    assert vocabulary.named("Severe") == vocabulary.named("Vapours") == ()


def test_a_cycle_of_parents_ends():
    vocabulary = Vocabulary([Concept("A", "a", parents=("B",)), Concept("B", "b", parents=("A",))])
    assert vocabulary.lineage("A") == {"A", "B"}
