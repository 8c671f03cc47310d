import pytest

from pipeline.documents import Annotation
from pipeline.measure.codes import right_code
from pipeline.vocabulary import Concept, Vocabulary

VOCABULARY = Vocabulary(
    [
        Concept("MESH:D001943", "Breast neoplasms", alt_codes=("OMIM:114480", "OMIM:1")),
        Concept("HP:0002671", "Basal cell carcinoma", alt_codes=("HP:1", "OMIM:1")),
        Concept("HP:1", "Merged", active=False, successors=("HP:0002671",)),
        Concept("HP:2", "Replaced", active=False, successors=("HP:0002671",)),
        Concept("A:7", "One seven"),
        Concept("B:7", "Another seven"),
    ]
)
SPAN = ((0, 4),)


@pytest.mark.parametrize(
    ("predicted", "gold", "right"),
    [
        (["MESH:D001943"], ["D001943"], True),
        (["MESH:D001943"], [" MESH:D001943"], True),
        (["HP:0002671"], ["HP_0002671"], True),
        (["A:7"], ["7"], False),
        (["MESH:D001943"], ["OMIM:114480"], True),
        (["OMIM:114480"], ["D001943"], True),
        (["HP:0002671"], ["OMIM:1"], True),
        (["HP:0002671"], ["D001943"], False),
        (["HP:0002671"], ["HP:1"], True),
        (["HP:0002671"], ["HP:2"], False),
        (["A:7"], ["B:7", "A:7"], True),
        (["A:7", "B:7"], ["A:7"], False),
        (["new:1"], ["NEW:1"], True),
        (["NEW:1"], ["NEW:2"], False),
        ([], [], True),
        ([], ["A:7"], False),
        (["A:7"], [], False),
    ],
)
def test_which_codes_are_right(predicted, gold, right):
    assert right_code(Annotation(SPAN, tuple(predicted)), Annotation(SPAN, tuple(gold)), VOCABULARY) is right


def test_giving_no_answer_is_not_saying_that_no_concept_exists():
    assert not right_code(Annotation(SPAN, answered=False), Annotation(SPAN), VOCABULARY)
