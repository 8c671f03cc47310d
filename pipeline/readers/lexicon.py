"""The lexicon reader: the longest of the vocabulary's names at each place in the text."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from pipeline.records import Mention, Reader
from pipeline.text import abbreviations
from pipeline.text.abbreviations import Definitions
from pipeline.text.spans import Span
from pipeline.text.words import is_possessive, stem, stems, words
from pipeline.vocabulary import Vocabulary

_LONGEST_ACRONYM = 6
# A word that ends the names of this many concepts is a kind of thing, not a thing: "syndrome", "river".
_GENERIC_SHARE, _GENERIC_COUNT = 0.05, 100
_JOINING = frozenset(" \t\r\n\u00a0-\u2010\u2011\u2013/'\u2019")

_Key = tuple[str, ...]


@dataclass(slots=True)
class _Word:
    start: int
    end: int
    stem: str
    joined: bool
    """Nothing but a space, a hyphen or the like parts it from the word before."""


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._acronyms: set[str] = set()
        self._names: set[_Key] = set()
        self._openings: set[_Key] = set()
        capitals = [name.isupper() for concept in vocabulary.usable for name in concept.names]
        # In a vocabulary written all in capitals, capitals mark no acronym.
        shouted = sum(capitals) > 0.9 * len(capitals)
        endings: Counter[_Key] = Counter()
        for concept in vocabulary.usable:
            keys = {name: stems(name) for name in concept.names if len(name) > 1 and not name.isdigit()}
            for name, key in keys.items():
                if not shouted and len(name) <= _LONGEST_ACRONYM and name.isupper():
                    self._acronyms.add(name)
                elif key:
                    self._names.add(key)
                self._openings.update(key[:length] for length in range(1, len(key) + 1))
            endings.update({key[-1:] for key in keys.values()})
        often = max(_GENERIC_COUNT, _GENERIC_SHARE * len(vocabulary.usable))
        self._names -= {word for word, count in endings.items() if count > often}

    def is_name(self, quote: str) -> bool:
        return quote in self._acronyms or stems(quote) in self._names

    def read(self, text: str, defined: Definitions) -> list[Mention]:
        spans = _with_abbreviations(text, self._longest_matches(text, _words(text, defined)), defined)
        return [Mention(((a, b),), text[a:b], frozenset({Reader.LEXICON})) for a, b in sorted(spans)]

    def _longest_matches(self, text: str, run: list[_Word]) -> list[Span]:
        spans, first = [], 0
        while first < len(run):
            key: _Key = ()
            longest, last = None, first
            while last < len(run) and (key := (*key, run[last].stem)) in self._openings:
                if self._matches(text, run[first : last + 1], key):
                    longest = last
                last += 1
            if longest is not None:
                spans.append((run[first].start, run[longest].end))
            first = first + 1 if longest is None else longest + 1
        return spans

    def _matches(self, text: str, run: list[_Word], key: _Key) -> bool:
        quote = text[run[0].start : run[-1].end]
        if key not in self._names:
            return quote in self._acronyms
        # "cancer, breast" may be two things: across such a mark, only the name as it is written will do.
        return all(word.joined for word in run[1:]) or bool(self._vocabulary.named(quote))


@lru_cache(maxsize=2)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)


def _words(text: str, defined: Definitions) -> list[_Word]:
    """The words to match. A name reads on across a possessive, or a short form in brackets."""
    run, reached = [], 0
    for word in words(text):
        if is_possessive(text, word):
            reached = word.end
        elif (
            text[word.start : word.end] in defined
            and text[word.start - 1] + text[word.end : word.end + 1] == "()"
        ):
            reached = word.end + 1
        else:
            run.append(
                _Word(word.start, word.end, stem(word.key), _JOINING.issuperset(text[reached : word.start]))
            )
            reached = word.end
    return run


def _with_abbreviations(text: str, spans: list[Span], defined: Definitions) -> list[Span]:
    """A short form that the document defines means its long form, whatever the vocabulary says."""
    for short, (_, end) in defined.items():
        uses = set(abbreviations.occurrences(text, short))
        spans = [span for span in spans if span not in uses]
        if any(to == end for _, to in spans):
            covered = {place for start, to in spans for place in range(start, to)}
            spans += [use for use in uses if covered.isdisjoint(range(*use))]
    return spans
