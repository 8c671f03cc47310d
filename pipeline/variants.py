"""Loose matching: a name with its words in another order, with another ending, or with a slip."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from pipeline.lexicon import is_acronym
from pipeline.text.normalising import is_function_word, lemmas, root, zipf
from pipeline.vocabulary import Concept, Vocabulary

Roots = tuple[str, ...]
"""Sorted."""

_DIRECTIONS = frozenset({"to", "from"})
_SHORTEST_SLIP = 5
_RARE = 3.0
"""The Zipf frequency."""


class Variants:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        self._names: dict[Roots, dict[str, str]] = defaultdict(dict)
        known: set[str] = set()
        for concept in concepts:
            for name in concept.names:
                if not is_acronym(name):
                    known.update(found := lemmas(name))
                    self._names[_roots(found)].setdefault(concept.code, name)
        self._names.pop((), None)
        self._known_roots = set(map(root, known))
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for lemma in sorted(known):
            self._by_initial[lemma[0]].append(lemma)
        self.corrected = lru_cache(maxsize=2**16)(self._corrected)

    def names_like(self, found: Iterable[str]) -> dict[str, str]:
        """The concepts that have a name with the roots of these lemmas, as that name by its code."""
        ours = [self.corrected(lemma) for lemma in found]
        names = self._names.get(_roots(ours), {})
        if _DIRECTIONS.isdisjoint(ours):
            return names
        return {code: name for code, name in names.items() if not _is_reversed(ours, lemmas(name))}

    def _corrected(self, lemma: str) -> str:
        """A rare word that no name has in any form may be a slip. So "drowsy" is none for "dropsy"."""
        if len(lemma) < _SHORTEST_SLIP or root(lemma) in self._known_roots or zipf(lemma) >= _RARE:
            return lemma
        near = process.extract(lemma, self._by_initial[lemma[0]], scorer=OSA.distance, score_cutoff=2)
        # A letter that has moved, as in "Chron", is one slip but two edits.
        slips = (word for word, edits, _ in near if edits == 1 or sorted(word) == sorted(lemma))
        return next(slips, lemma)


def _is_reversed(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """ "Right to left" is not "left to right", though "allergy to nuts" is "nut allergy"."""
    a, b = ([root(each) for each in side if not is_function_word(each)] for side in (ours, theirs))
    return not _DIRECTIONS.isdisjoint(theirs) and a != b


def _roots(found: Iterable[str]) -> Roots:
    """Two numbers keep their order, since "stage 1 grade 2" is not "stage 2 grade 1"."""
    content = [lemma for lemma in found if not is_function_word(lemma)]
    return (*sorted(root(each) for each in content if not each.isdigit()), *filter(str.isdigit, content))


@lru_cache(maxsize=2)
def variants_of(vocabulary: Vocabulary) -> Variants:
    return Variants(vocabulary.usable)
