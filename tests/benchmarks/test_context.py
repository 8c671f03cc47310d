import pytest

from benchmarks.tasks import context


@pytest.mark.skipif(not context.SENTENCES.exists(), reason="The clinical sentences are not here.")
def test_the_cues_meet_their_targets_on_clinical_sentences():
    assert [str(figure) for figure in context.measure() if not figure.met] == []
