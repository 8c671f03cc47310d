"""The lexicon reader: the longest of the vocabulary's names at each place in the text."""

from functools import lru_cache
from itertools import pairwise

from pipeline.records import Mention, Reader
from pipeline.text import abbreviations, coordination
from pipeline.text.abbreviations import Definitions
from pipeline.text.spans import Segments, Span, quote_of
from pipeline.text.words import Token, is_possessive, singular, stems, words
from pipeline.vocabulary import Vocabulary

_LONGEST_ACRONYM = 6
_GAPS = frozenset(" \t\r\n\u00a0-\u2010\u2011\u2013/'\u2019")


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        names = [name for concept in vocabulary.usable for name in concept.names]
        # In a vocabulary written all in capitals, capitals mark no acronym.
        shouted = sum(map(str.isupper, names)) > 0.9 * len(names)
        self._acronyms: set[str] = set()
        self._names: set[tuple[str, ...]] = set()
        self._punctuated: set[tuple[str, ...]] = set()
        self._openings: set[tuple[str, ...]] = set()
        for name in names:
            key = stems(name)
            if not shouted and len(name) <= _LONGEST_ACRONYM and name.isupper():
                self._acronyms.add(name)
            elif len(name) > 1 and any(map(str.isalpha, name)):
                self._names.add(key)
            self._openings.update(key[:length] for length in range(1, len(key) + 1))
        self._vocabulary = vocabulary

    def is_name(self, quote: str) -> bool:
        return quote in self._acronyms or stems(quote) in self._names

    def read(self, text: str, defined: Definitions) -> list[Mention]:
        run = [word for word in words(text) if not is_possessive(text, word)]
        spans = self._with_abbreviations(text, self._longest_matches(text, run), defined)
        found: list[Segments] = [(span,) for span in spans]
        return [Mention(each, quote_of(text, each), frozenset({Reader.LEXICON})) for each in sorted(found)]

    def _longest_matches(self, text: str, run: list[Token]) -> list[Span]:
        keys = [singular(word.key) for word in run]
        spans, first = [], 0
        while first < len(run):
            longest, last = None, first
            while last < len(run) and tuple(keys[first : last + 1]) in self._openings:
                if self._matches(text, run[first : last + 1], tuple(keys[first : last + 1])):
                    longest = last
                last += 1
            if longest is not None:
                spans.append((run[first].start, run[longest].end))
            first = first + 1 if longest is None else longest + 1
        return spans

    def _matches(self, text: str, run: list[Token], key: tuple[str, ...]) -> bool:
        quote = text[run[0].start : run[-1].end]
        if key not in self._names:
            return quote in self._acronyms
        # "cancer, breast" may be two things; across such marks only the name as it is written will do.
        gaps = (
            text[left.end : right.start].replace("'s", "").replace("\u2019s", "")
            for left, right in pairwise(run)
        )
        return all(_GAPS.issuperset(gap) for gap in gaps) or bool(self._vocabulary.named(quote))

    def _with_abbreviations(self, text: str, spans: list[Span], defined: Definitions) -> list[Span]:
        """A short form that the document defines means its long form, whatever the vocabulary says."""
        for short, (start, end) in defined.items():
            uses = abbreviations.occurrences(text, short)
            spans = [span for span in spans if span not in uses]
            if any(start < to and to == end for _, to in spans):
                spans += [use for use in uses if not any(a < use[1] and use[0] < b for a, b in spans)]
        return spans


@lru_cache(maxsize=2)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)
