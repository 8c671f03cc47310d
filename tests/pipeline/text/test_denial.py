import pytest

from pipeline.text.denial import is_denied


def denied(marked):
    start, end = marked.index("["), marked.index("]") - 1
    return is_denied(marked.replace("[", "").replace("]", ""), ((start, end),))


@pytest.mark.parametrize(
    "marked",
    [
        "No [nausea], thankfully.",
        "Denies [chest pain] today.",
        "I haven’t had any [headaches].",
        "There is no sign of [rash].",
        "No rash, [itching] or fever.",
        "No rash, itching or [fever].",
        "I didn't get a rash or [fever].",
        "Neither rash nor [fever].",
    ],
)
def test_a_cue_denies_what_it_governs(marked):
    assert denied(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "No pain at rest; [pain] on walking.",
        "No rash but a [fever].",
        "No rash. [Fever] though.",
        "No rash, [itching] is worse.",
        "I could not stop the [vomiting].",
        "I [can't sleep].",
        "The piano [pain].",
        "Not only [nausea].",
        "Allergies: No\n\n[Fever] since Monday.",
        "It did not help with nausea or [vomiting].",
        "I can't sleep from pain or [itching].",
        "No change in rash, [fever] or nausea.",
        "I have never had a [headache] this bad.",
    ],
)
def test_a_cue_denies_nothing_else(marked):
    assert not denied(marked)
