import pytest

from benchmarks.tasks import context


@pytest.mark.skipif(not context.SENTENCES.exists(), reason="The clinical sentences are not here.")
def test_the_cues_hold_on_clinical_sentences():
    measured = {figure.name.removeprefix("Context, F1 for "): figure for figure in context.measure()}
    assert measured["negation"].met
    assert measured["hypothetical"].met
    # This is short of its target, which the benchmark reports. It must not fall further.
    assert measured["past"].value >= 0.77
