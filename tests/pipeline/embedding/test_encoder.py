import numpy as np
from django.conf import settings

from pipeline.embedding.encoder import SentenceEncoder


def test_many_texts_of_mixed_lengths_come_back_in_their_own_order():
    encoder = SentenceEncoder(settings.DEFAULT_ENCODER)
    kinds = ["pseudopseudohypoparathyroidism of the left side", "rash", "a pain in the back"]
    chosen = np.random.default_rng(0).integers(len(kinds), size=300)
    vectors = encoder.encode([kinds[n] for n in chosen])
    assert ((vectors @ encoder.encode(kinds).T).argmax(axis=1) == chosen).all()
