"""Every run of words that could be a mention, with the features that need no encoder."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from statistics import fmean

from pipeline.context import Context
from pipeline.lexicon import Word, ends_in_article, extended_lexicon, is_acronym, words_to_match
from pipeline.phrases.profile import profile_of
from pipeline.text.coordination import CONJUNCTIONS
from pipeline.text.normalising import is_common_word, is_function_word
from pipeline.text.normalising import lemmas as lemmas_of
from pipeline.text.spans import Span
from pipeline.text.words import sentences
from pipeline.variants import variants_of

Features = dict[str, float]

_MOST_WORDS = 6
_RARE = 3.5
"""The Zipf frequency."""
_PARTICLES = frozenset({"up", "out", "off", "down"})


class Kind(StrEnum):
    """Each kind has weights of its own, since a feature means something else in each."""

    NAME = "name"
    VARIANT = "variant"
    """A name in another order or form, or but for a slip."""
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Phrase:
    span: Span
    kind: Kind
    features: Features


class Candidates:
    def __init__(self, context: Context) -> None:
        self._text = text = context.text
        self._lexicon = lexicon = extended_lexicon(context.vocabulary, context.memory)
        self._profile, self._variants = profile_of(context.vocabulary), variants_of(context.vocabulary)
        self._words = words_to_match(text, context.abbreviations)
        self._vocabulary, self._lemmas = context.vocabulary, set(_lemmas(self._words))
        self._names = set(lexicon.every_match(text, context.abbreviations))
        longest = lexicon.longest_matches(text, context.abbreviations)
        self._name_at = {at: span for span in longest for at in range(*span)}
        self._variant_at: dict[int, Span] = {}
        self._long_forms = set(context.abbreviations.values())
        self._long_form_at = {at: span for span in self._long_forms for at in range(*span)}
        self._short_forms = set(context.abbreviations)
        self._openers = {start for start, _ in sentences(text)}

    def __iter__(self) -> Iterator[Phrase]:
        runs = list(self._runs())
        self._variant_at = {
            at: span for span, kind, *_ in runs if kind is Kind.VARIANT for at in range(*span)
        }
        for span, kind, first, last in runs:
            yield Phrase(span, kind, self._features(span, kind, first, last))

    def _runs(self) -> Iterator[tuple[Span, Kind, int, int]]:
        """Each with the positions of its first and last words."""
        for first, opening in enumerate(self._words):
            for last in range(first, min(first + 2 * _MOST_WORDS, len(self._words))):
                run = self._words[first : last + 1]
                span = opening.start, run[-1].end
                if self._text[slice(*span)].removesuffix("s") in self._short_forms:
                    continue
                if span in self._names:
                    yield span, Kind.NAME, first, last
                elif self._is_phrase(run):
                    yield span, Kind.VARIANT if self._is_variant(run) else Kind.OTHER, first, last

    def _is_variant(self, run: list[Word]) -> bool:
        lemmas = _lemmas(run)
        if (len(run) == 1 and lemmas[0] in self._lexicon.generic) or any(w.key in CONJUNCTIONS for w in run):
            return False
        return not is_function_word(run[-1].key) and bool(self._variants.names_like(lemmas))

    def _is_phrase(self, run: list[Word]) -> bool:
        opening, closing = run[0], run[-1]
        negated = self._text[opening.end : opening.end + 2] in ("'t", "\u2019t")
        return (
            len(run) <= _MOST_WORDS
            and all(word.joined for word in run[1:])
            and (negated or (len(opening.key) > 1 and not is_function_word(opening.key)))
            and (not is_function_word(closing.key) or (len(run) > 1 and closing.key in _PARTICLES))
            and any(len(word.key) > 2 and word.key.isalpha() for word in run)
            and not ends_in_article(self._text, closing)
        )

    def _features(self, span: Span, kind: Kind, first: int, last: int) -> Features:
        run = self._words[first : last + 1]
        before = self._words[first - 1] if first and run[0].joined else None
        after = next((word for word in self._words[last + 1 : last + 2] if word.joined), None)
        own = self._overlaps(span) | self._shape(run)
        if kind is Kind.VARIANT:
            own |= self._variation(run)
        elif kind is Kind.OTHER:
            own |= self._likeness_to_names(run)
        features = {f"{kind}_{name}": value for name, value in own.items()} | self._neighbours(
            run, before, after
        )
        return {name: float(value) for name, value in features.items() if value}

    def _overlaps(self, span: Span) -> Features:
        start, end = span
        names = {self._name_at.get(start), self._name_at.get(end - 1)} - {None, span}
        cuts = any(name and (name[0] < start or name[1] > end) for name in names)
        variant, long_form = self._variant_at.get(start, span), self._long_form_at.get(end - 1, span)
        return {
            "bias": 1,
            "cuts_a_name": cuts,
            "extends_a_name": bool(names) and not cuts,
            "ends_in_a_name": not cuts and self._name_at.get(end - 1, span) != span,
            "inside_a_variant": variant != span and variant[1] >= end,
            "long_form": span in self._long_forms,
            "part_of_long_form": long_form != span,
        }

    def _shape(self, run: list[Word]) -> Features:
        quote, alone = self._text[run[0].start : run[-1].end], len(run) == 1
        closing, uncommon = self._profile.word(run[-1].key), self._profile.uncommon
        acronym = alone and quote.isupper()
        return {
            "one_word": alone,
            "acronym": acronym,
            "acronym_with_digit": acronym and not quote.isalpha(),
            "acronym_of_two": acronym and len(quote) == 2,
            "acronym_spelled_out": acronym and self._spelled_out(quote),
            "ordinary": alone and not acronym and max(closing.zipf - _RARE, 0),
            "ordinary_among_uncommon": quote.islower()
            and all(is_common_word(w.key) for w in run)
            and uncommon,
            "capitalised_among_uncommon": self._is_capitalised(run[0]) and uncommon,
            "ends": closing.ends,
        }

    def _spelled_out(self, acronym: str) -> float:
        """How much of another name of the acronym's concept the document has, at most."""
        names = (
            name for each in self._vocabulary.named(acronym) for name in each.names if not is_acronym(name)
        )
        return max(
            (fmean(each in self._lemmas for each in lemmas_of(name) or ("",)) for name in names), default=0
        )

    def _variation(self, run: list[Word]) -> Features:
        lemmas = _lemmas(run)
        names = self._variants.names_like(lemmas).values()
        content = {lemma for lemma in lemmas if not is_function_word(lemma)}
        return {
            "reordered": any(content <= set(lemmas_of(name)) for name in names),
            "slip": any(self._variants.corrected(lemma) != lemma for lemma in lemmas),
            "rare": len(run) == 1 and self._profile.word(run[0].key).zipf < _RARE,
            "function_words": len(lemmas) - len(content),
        }

    def _likeness_to_names(self, run: list[Word]) -> Features:
        content = [self._profile.word(word.key) for word in run if not is_function_word(word.key)]
        opening, closing = self._profile.word(run[0].key), self._profile.word(run[-1].key)
        lemmas, alone = _lemmas(run), len(run) == 1
        return {
            "words": len(run) - 1,
            "function_words": len(run) - len(content),
            "typical": fmean(each.typical for each in content) if content else 0,
            "least_typical": min((each.typical for each in content), default=0),
            "ends_many": closing.ends_many,
            "head_alone": alone and lemmas[-1] not in self._lexicon.generic and closing.head,
            "begins": not alone and opening.begins,
            "first_unknown": not alone and not opening.known,
            "last_unknown": not closing.known,
            "suffix": not closing.known and closing.suffix,
            "generic": alone and lemmas[-1] in self._lexicon.generic,
            "new_pairs": sum(pair not in self._lexicon.pairs for pair in pairwise(lemmas)),
        }

    def _neighbours(self, run: list[Word], before: Word | None, after: Word | None) -> Features:
        features: Features = {}
        for side, word in (("before", before), ("after", after)):
            if word is None or is_function_word(word.key) or len(word.key) == 1:
                continue
            left, right = (word, run[0]) if word is before else (run[-1], word)
            profile = self._profile.word(word.key)
            features |= {
                side: 1,
                f"{side}_typical": profile.known and profile.typical,
                f"{side}_fits": profile.begins if word is before else profile.head,
                f"{side}_pair": (left.lemmas[-1], right.lemmas[0]) in self._lexicon.pairs,
                f"{side}_capitalised": self._is_capitalised(left) and self._is_capitalised(right),
                f"{side}_hyphen": self._text[left.end : right.start] == "-",
            }
        return features

    def _is_capitalised(self, word: Word) -> bool:
        """By choice, and not because it opens a sentence."""
        written = self._text[word.start : word.end]
        return written.istitle() and not (word.start in self._openers and is_common_word(word.key))


def _lemmas(run: list[Word]) -> list[str]:
    return [lemma for word in run for lemma in word.lemmas]
