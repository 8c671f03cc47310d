from itertools import islice, product

import numpy as np
import pytest

from pipeline.embedding.adaptation import Trial, adapt, has_enough_synonyms
from pipeline.embedding.encoder import SentenceEncoder
from pipeline.embedding.pairs import Pairs
from pipeline.vocabulary import Concept
from tests.fakes import SYMPTOMS, LetterEncoder, tiny_encoder

LEARNED = ["i", "had", "muscle", "and", "joint", "pain", ",", "."]
EVERYDAY = ["felt", "woozy", "a", "cold", "day", "then"]


def translated():
    """Each concept has four learned words as its name, and their everyday twins as its synonym."""
    return [
        Concept(str(n), " ".join(LEARNED[i] for i in each), (" ".join(EVERYDAY[i] for i in each),))
        for n, each in enumerate(product(range(6), repeat=4))
    ]


def test_a_small_vocabulary_has_too_little_to_learn_from():
    assert (has_enough_synonyms(SYMPTOMS), has_enough_synonyms(translated())) == (False, True)


def test_a_withheld_synonym_is_in_no_batch():
    pairs = Pairs(translated())
    seen = {each.words for batch in islice(pairs.batches(LetterEncoder().encode), 200) for each in batch}
    assert len(seen) > 2000
    assert pairs.withheld
    assert seen.isdisjoint(each.words for each in pairs.withheld)


@pytest.mark.parametrize(
    ("gained", "lost", "after", "better"), [(60, 20, 0.6, True), (24, 20, 0.6, False), (60, 20, 0.4, False)]
)
def test_only_a_clear_gain_counts(gained, lost, after, better):
    assert Trial(500, 0.5, after, gained, lost).is_better is better


def test_an_encoder_learns_a_vocabularys_wording_and_its_weights_load_again(tmp_path):
    name = tiny_encoder(tmp_path)
    stock, encoder = SentenceEncoder(name, "cpu"), SentenceEncoder(name, "cpu")
    adapted = adapt(encoder, translated(), stock.encode)
    assert adapted.trial.gained > 3 * adapted.trial.lost
    again = SentenceEncoder(name, "cpu", adapted.weights)
    assert np.array_equal(again.encode(["felt woozy"]), encoder.encode(["felt woozy"]))
    assert not np.allclose(again.encode(["felt woozy"]), stock.encode(["felt woozy"]), atol=0.01)
