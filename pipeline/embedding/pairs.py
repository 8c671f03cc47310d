"""What an encoder learns from a vocabulary: batches of synonyms, among names that are easily confused."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.embedding.encoder import Vectors
from pipeline.text.wording import wording
from pipeline.vocabulary import Concept

_MOST_CONCEPTS, _MOST_SYNONYMS = 30_000, 40_000
_WITHHELD_SHARE, _MOST_WITHHELD = 0.05, 500
_NEIGHBOURS, _HARDEST_RANK = 12, 30
SYNONYMS_A_BATCH = 32


@dataclass(frozen=True, slots=True)
class Synonym:
    words: str
    concept: int
    """Its place among the concepts."""


class Pairs:
    """A sample of a vocabulary, with some synonyms withheld for a test."""

    def __init__(self, concepts: Sequence[Concept], seed: int = 0) -> None:
        self._draw = draw = random.Random(seed)
        with_synonyms_first = sorted(concepts, key=lambda each: (not each.synonyms, draw.random()))
        self.names = [_distinct_names(each) for each in with_synonyms_first[:_MOST_CONCEPTS]]
        """Of each concept, the preferred one first, and without the withheld ones."""
        synonyms = [Synonym(words, n) for n, names in enumerate(self.names) for words in names[1:]]
        draw.shuffle(synonyms)
        cut = min(int(_WITHHELD_SHARE * len(synonyms)), _MOST_WITHHELD)
        self.withheld, self.synonyms = synonyms[:cut], synonyms[cut : cut + _MOST_SYNONYMS]
        for each in self.withheld:
            self.names[each.concept].remove(each.words)

    def ranks(
        self, synonyms: Sequence[Synonym], encode: Callable[[Sequence[str]], Vectors]
    ) -> NDArray[np.int64]:
        """For each synonym, how many preferred names lie nearer to it than its own concept's."""
        return _search(synonyms, encode([each.words for each in synonyms]), encode(self.preferred))[0]

    @property
    def preferred(self) -> list[str]:
        return [names[0] for names in self.names]

    def batches(self, encode: Callable[[Sequence[str]], Vectors]) -> Iterator[list[Synonym]]:
        """Without end. A synonym that the encoder places badly is drawn more often, since it teaches more."""
        draw, preferred = self._draw, encode(self.preferred)
        ranks, near_synonym = _search(
            self.synonyms, encode([each.words for each in self.synonyms]), preferred
        )
        counts = np.array([len(self.names[each.concept]) - 1 for each in self.synonyms])
        weights = np.sqrt((1 + np.minimum(ranks, _HARDEST_RANK)) / counts).cumsum().tolist()
        while True:
            chosen: dict[int, list[str]] = {}
            for n in draw.choices(range(len(self.synonyms)), cum_weights=weights, k=SYNONYMS_A_BATCH):
                synonym, names = self.synonyms[n], self.names[self.synonyms[n].concept]
                others = [name for name in names if name != synonym.words]
                partner = names[0] if draw.random() < 0.5 else draw.choice(others)
                chosen[synonym.concept] = [synonym.words, partner]
                own = preferred[synonym.concept]
                near = near_synonym[n] if draw.random() < 0.5 else _nearest(preferred @ own)
                rival = draw.choice([int(each) for each in near if each != synonym.concept])
                chosen.setdefault(rival, draw.sample(self.names[rival], min(2, len(self.names[rival]))))
            yield [Synonym(words, concept) for concept, names in chosen.items() for words in names]


def _distinct_names(concept: Concept) -> list[str]:
    """An acronym says nothing of meaning that could carry over to other words."""
    synonyms = (
        name for name in concept.synonyms if " " in name or not name.isupper() or concept.name.isupper()
    )
    distinct: dict[str, str] = {}
    for name in (concept.name, *synonyms):
        distinct.setdefault(wording(name), name)
    return list(distinct.values())


def _search(
    synonyms: Sequence[Synonym], vectors: Vectors, preferred: Vectors
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rank of each synonym's own concept, and the concepts nearest to it."""
    ranks, nearest = [], []
    for start in range(0, len(synonyms), 1024):
        similarities = vectors[start : start + 1024] @ preferred.T
        own = similarities[
            range(len(similarities)), [each.concept for each in synonyms[start : start + 1024]]
        ]
        ranks.append((similarities > own[:, None]).sum(1))
        nearest.append(_nearest(similarities))
    return np.concatenate(ranks), np.concatenate(nearest)


def _nearest(similarities: Vectors) -> NDArray[np.int64]:
    count = min(_NEIGHBOURS, similarities.shape[-1])
    return np.argpartition(similarities, -count)[..., -count:].copy()
