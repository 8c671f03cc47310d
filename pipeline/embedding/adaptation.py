"""Adapting an encoder to a vocabulary: contrastive training on its own synonyms, with hard negatives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from pipeline.embedding.encoder import SentenceEncoder, Vectors
from pipeline.embedding.pairs import SYNONYMS_A_BATCH, Pairs, Synonym
from pipeline.text.wording import wording
from pipeline.vocabulary import Concept

FEWEST_SYNONYMS, _FEWEST_CONCEPTS = 500, 20
_MOST_STEPS, _MOST_PASSES = 250, 3
_RATE, _WORD_PIECE_RATE, _SCALE = 1.5e-4, 2e-3, 30


@dataclass(frozen=True, slots=True)
class Trial:
    """How two encoders place synonyms that the adapted one never saw, among the preferred names."""

    withheld: int
    first_before: float
    """The share whose own concept comes first."""
    first_after: float
    gained: int
    """How many have their concept on a higher line than before."""
    lost: int

    @property
    def is_better(self) -> bool:
        """A sign test, at two standard deviations."""
        clear = self.gained - self.lost > 2 * math.sqrt(self.gained + self.lost)
        return clear and self.first_after >= self.first_before


@dataclass(frozen=True, slots=True)
class Adaptation:
    weights: bytes
    """For `SentenceEncoder`."""
    trial: Trial


def has_enough_synonyms(concepts: Sequence[Concept]) -> bool:
    return len(concepts) >= _FEWEST_CONCEPTS and len(Pairs(concepts).synonyms) >= FEWEST_SYNONYMS


def adapt(
    encoder: SentenceEncoder,
    concepts: Sequence[Concept],
    stock_vectors: Callable[[Sequence[str]], Vectors],
    progress: Callable[[float], None] = lambda share: None,
) -> Adaptation:
    """Trains `encoder` in place. `stock_vectors` gives what it made of the concepts' names before."""
    pairs = Pairs(concepts)
    before = pairs.ranks(pairs.withheld, stock_vectors)
    steps = min(_MOST_STEPS, _MOST_PASSES * len(pairs.synonyms) // SYNONYMS_A_BATCH)
    _train(encoder, list(islice(pairs.batches(stock_vectors), steps)), progress)
    weights = encoder.weights()
    encoder.load(weights)
    after = pairs.ranks(pairs.withheld, encoder.encode)
    trial = Trial(
        withheld=len(before),
        first_before=float((before == 0).mean()),
        first_after=float((after == 0).mean()),
        gained=int((after < before).sum()),
        lost=int((after > before).sum()),
    )
    return Adaptation(weights, trial)


def _train(encoder: SentenceEncoder, batches: list[list[Synonym]], progress: Callable[[float], None]) -> None:
    import torch

    def warm_up_and_decay(step: int) -> float:
        return min((step + 1) / (0.1 * steps), (steps - step) / (0.9 * steps))

    (word_pieces, parameters), steps = encoder.trainable(), len(batches)
    optimisers = [
        torch.optim.AdamW(parameters, lr=_RATE, fused=True),
        torch.optim.SparseAdam([word_pieces], lr=_WORD_PIECE_RATE),
    ]
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, warm_up_and_decay) for each in optimisers]
    for step, batch in enumerate(batches, 1):
        vectors = encoder.forward([each.words for each in batch])
        keys = [wording(each.words) for each in batch]
        # A name is no rival of itself, nor of the same name under another concept.
        same_words = torch.tensor([[a == b for b in keys] for a in keys], device=vectors.device)
        concepts = torch.tensor([each.concept for each in batch], device=vectors.device)
        log_chances = (_SCALE * vectors @ vectors.T).masked_fill(same_words, -1e4).log_softmax(1)
        (-log_chances[(concepts[:, None] == concepts) & ~same_words].mean()).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        progress(step / steps)
