"""Similarity on one scale for every encoder."""

from statistics import median
from weakref import WeakKeyDictionary

from pipeline.embedding.index import ConceptIndex

# Words from all walks of life, so that most of them lie far from any one vocabulary.
_UNRELATED = [
    "yesterday evening",
    "a long answer",
    "window",
    "quite often",
    "decided",
    "results were shown",
    "yellow",
    "three of them",
    "method",
    "walking home",
    "perhaps",
    "new version",
    "kitchen table",
    "compared",
    "second chapter",
]

_floors: WeakKeyDictionary[ConceptIndex, float] = WeakKeyDictionary()


def closeness(index: ConceptIndex, similarity: float) -> float:
    """1 for a name itself, and 0 for words that have nothing to do with the vocabulary."""
    if index not in _floors:
        nearest = [menu[0].similarity for menu in index.nearest(_UNRELATED, 1) if menu]
        _floors[index] = min(median(nearest), 0.99) if nearest else 0.0
    return (similarity - _floors[index]) / (1 - _floors[index])
