import pytest

from pipeline.text.coordination import split
from pipeline.text.spans import quote_of

NAMES = {"nausea", "chest pain", "pins and needles", "lung cancer"}


def parts(text):
    return split(text, (0, len(text)), NAMES.__contains__)


def test_case_10_a_shared_ending_makes_one_part_discontinuous():
    assert parts("muscle and joint pain") == [((0, 6), (17, 21)), ((11, 21),)]


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("nausea and chest pain", ["nausea", "chest pain"]),
        ("itching or swelling", ["itching", "swelling"]),
        ("pain in arms and legs", ["pain in arms", "pain in legs"]),
        ("bad headaches and wooziness", ["bad headaches", "wooziness"]),
        ("neck, back, and hip pain", ["neck pain", "back pain", "hip pain"]),
        ("lung and/or small bowel cancer", ["lung cancer", "small bowel cancer"]),
        ("pins and needles", ["pins and needles"]),
        ("deafness, congenital", ["deafness, congenital"]),
        ("and tired", ["and tired"]),
    ],
)
def test_the_vocabulary_decides_what_is_shared(text, quotes):
    assert [quote_of(text, part) for part in parts(text)] == quotes
