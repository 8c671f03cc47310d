"""What the sentence and the document's other mentions say for each line of a mention's menu."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import regex

from pipeline.context import Context
from pipeline.embedding.closeness import closeness
from pipeline.records import Mention, Menu
from pipeline.text.normalising import Normaliser
from pipeline.text.spans import Segments, extent
from pipeline.vocabulary import Vocabulary

NAMES = (
    "closeness_gap",
    "descendants",
    "ancestor_in_document",
    "descendant_in_document",
    "relatives_in_document",
    "same_concept_in_document",
    "ancestor_beside",
    "descendant_beside",
    "description_in_sentence",
    "description_in_document",
)

# Lines this near to the first are what a wording may mean, when it is evidence for another one.
_TIED = 0.002
_BESIDE = regex.compile(r"\W{1,3}| (?P<word>\w+) ")
"""Between two mentions, as in "Paris, Texas" or "Paris in Texas"."""
_TELLING_BELOW = 5.3
"""The Zipf frequency."""


class ContextFeatures:
    def __init__(self, context: Context, mentions: Sequence[Mention], menus: Mapping[str, Menu]) -> None:
        self._context, self._vocabulary, self._menus = context, context.vocabulary, menus
        self._meanings = {words: _meanings(menu) for words, menu in menus.items() if menu}
        self._meant: dict[str, dict[str, float]] = defaultdict(dict)
        """By code and wording: the share of the wording's meanings that are that concept."""
        self._below: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        """The same, for the meanings that descend from it."""
        for words, codes in self._meanings.items():
            for code in codes:
                self._meant[code][words] = 1 / len(codes)
                for ancestor in self._vocabulary.ancestors(code):
                    self._below[ancestor][words] += 1 / len(codes)
        self._beside: dict[Segments, list[str]] = defaultdict(list)
        placed = sorted((each for each in mentions if each.segments), key=lambda each: each.segments)
        for left, right in pairwise(placed):
            gap = _BESIDE.fullmatch(context.text, extent(left.segments)[1], extent(right.segments)[0])
            if gap and gap["word"] in (None, self._vocabulary.normaliser.grammar.inside):
                self._beside[left.segments] += self._meanings.get(right.words, ())
                self._beside[right.segments] += self._meanings.get(left.words, ())
        self._in_document = lru_cache(maxsize=None)(self._of_wording)

    def rows(self, mention: Mention) -> list[tuple[float, ...]]:
        """A value for each of `NAMES`, for each line."""
        vocabulary, beside = self._vocabulary, self._beside.get(mention.segments, ())
        above_neighbours = {ancestor for code in beside for ancestor in vocabulary.ancestors(code)}
        own = _telling_roots(mention.words, vocabulary.normaliser)
        sentence = _telling_roots(self._context.sentence_of(mention), vocabulary.normaliser) - own
        rows = []
        for line, in_document in zip(
            self._menus[mention.words], self._in_document(mention.words), strict=True
        ):
            described = _description(vocabulary, line.code) - own
            scale = math.sqrt(len(described) + 1)
            rows.append(
                (
                    *in_document,
                    not vocabulary.ancestors(line.code).isdisjoint(beside),
                    line.code in above_neighbours,
                    len(described & sentence) / scale,
                    len(described & self._document_roots) / scale,
                )
            )
        return rows

    def _of_wording(self, words: str) -> list[tuple[float, ...]]:
        def others(shares: Mapping[str, Mapping[str, float]], code: str) -> float:
            of_code = shares.get(code, {})
            return max(sum(of_code.values()) - of_code.get(words, 0), 0)

        vocabulary, index, menu = self._vocabulary, self._context.index, self._menus[words]
        best = max(line.similarity for line in menu)
        rows: list[tuple[float, ...]] = []
        for line in menu:
            above = {code: _specificity(vocabulary, code) for code in vocabulary.ancestors(line.code)}
            rows.append(
                (
                    3 * (closeness(index, line.similarity) - closeness(index, best)),
                    math.log1p(vocabulary.descendant_counts[line.code]) / 3,
                    max((min(others(self._meant, c), 1) ** 0.5 * w for c, w in above.items()), default=0),
                    math.log1p(others(self._below, line.code)),
                    max((math.log1p(others(self._below, c)) * w for c, w in above.items()), default=0),
                    min(others(self._meant, line.code), 1),
                )
            )
        return rows

    @cached_property
    def _document_roots(self) -> frozenset[str]:
        return _telling_roots(self._context.text, self._vocabulary.normaliser)


def _meanings(menu: Menu) -> list[str]:
    best = max(line.similarity for line in menu)
    return [line.code for line in menu if line.similarity >= min(best, 1) - _TIED]


def _specificity(vocabulary: Vocabulary, code: str) -> float:
    """0 for the root of everything, and near 1 for a concept with few descendants."""
    return 1 - math.log1p(vocabulary.descendant_counts[code]) / math.log1p(len(vocabulary))


def _description(vocabulary: Vocabulary, code: str) -> frozenset[str]:
    concept = vocabulary[code]
    parents = (parent.name for parent in map(vocabulary.get, concept.parents) if parent)
    return _roots_of_description(" ".join((concept.definition, *parents)), vocabulary.normaliser)


def _telling_roots(text: str, normaliser: Normaliser) -> frozenset[str]:
    long = (lemma for lemma in normaliser.lemmas(text) if len(lemma) > 2)
    return frozenset(normaliser.root(lemma) for lemma in long if normaliser.zipf(lemma) < _TELLING_BELOW)


_roots_of_description = lru_cache(maxsize=2**15)(_telling_roots)
