"""What a vocabulary's names look like, word by word."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from pipeline.lexicon import lexicon_of
from pipeline.text.normalising import is_common_word, lemmas_of_word, zipf
from pipeline.vocabulary import Vocabulary

_SUFFIX = 4


@dataclass(frozen=True, slots=True)
class WordProfile:
    known: bool
    """Some name has the word."""
    typical: float
    """How much more often names have it than ordinary text does, as a logarithm."""
    begins: float
    """The share of the concepts with this word that have it at the start of a name."""
    ends: float
    ends_many: float
    suffix: float
    """How often names end in its last letters, as a logarithm."""
    zipf: float

    @property
    def head(self) -> float:
        """High for a word that many names end in and few go on from, such as "neuropathy"."""
        return self.ends * self.ends_many


class VocabularyProfile:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon = lexicon_of(vocabulary)
        self._size = max(len(vocabulary.usable), 1)
        self._suffixes: Counter[str] = Counter(lemma[-_SUFFIX:] for lemma in lexicon.endings)
        common = sum(count for lemma, count in lexicon.endings.items() if is_common_word(lemma))
        self.uncommon = 1 - common / max(lexicon.endings.total(), 1)
        """The share of names that end in a proper noun, or in a word that no dictionary has."""
        self.word = lru_cache(maxsize=2**16)(self._word)

    def _word(self, key: str) -> WordProfile:
        lexicon, lemma = self._lexicon, lemmas_of_word(key)[-1]
        uses, endings = lexicon.uses[lemma], lexicon.endings[lemma]
        in_names, in_text = math.log10((uses + 0.3) / self._size) + 9, max(zipf(key), 2)
        return WordProfile(
            known=uses > 0,
            typical=max(min(in_names - in_text - 1, 3), -3) / 2,
            begins=lexicon.beginnings[lemma] / (uses + 1),
            ends=endings / (uses + 1),
            ends_many=math.log10(1 + endings * 10_000 / max(self._size, 10_000)),
            suffix=math.log10(1 + self._suffixes[lemma[-_SUFFIX:]]),
            zipf=zipf(key),
        )


@lru_cache(maxsize=2)
def profile_of(vocabulary: Vocabulary) -> VocabularyProfile:
    return VocabularyProfile(vocabulary)
