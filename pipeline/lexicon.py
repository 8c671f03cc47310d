"""Dictionary matching: finding known names in a text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from pipeline.memory import Memory
from pipeline.text import abbreviations
from pipeline.text.abbreviations import Definitions
from pipeline.text.spans import Span
from pipeline.text.wording import wording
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
    def __init__(self, concepts: Sequence[Sequence[str]] = (), *, shouted: bool = False) -> None:
        """From the names of each concept. Where they are all `shouted`, capitals mark no acronym."""
        self.uses: Counter[str] = Counter()
        """How many concepts have each stem in a name."""
        self.endings: Counter[str] = Counter()
        self._acronyms: set[str] = set()
        self._names: set[_Key] = set()
        self._openings: set[_Key] = set()
        self._written = {wording(name) for names in concepts for name in names}
        for names in concepts:
            keys = {name: stems(name) for name in names if len(name) > 1 and not name.isdigit()}
            for name, key in keys.items():
                if not shouted and len(name) <= _LONGEST_ACRONYM and name.isupper():
                    self._acronyms.add(name)
                elif key:
                    self._names.add(key)
                self._openings.update(key[:length] for length in range(1, len(key) + 1))
            self.uses.update({word for key in keys.values() for word in key})
            self.endings.update({key[-1] for key in keys.values() if key})
        often = max(_GENERIC_COUNT, _GENERIC_SHARE * len(concepts))
        self._names -= {(word,) for word, count in self.endings.items() if count > often}

    def __or__(self, other: "Lexicon") -> "Lexicon":
        both = Lexicon()
        vars(both).update({name: part | vars(other)[name] for name, part in vars(self).items()})
        return both

    def is_name(self, quote: str) -> bool:
        return quote in self._acronyms or stems(quote) in self._names

    def longest_matches(self, text: str, defined: Definitions) -> list[Span]:
        spans: list[Span] = []
        # Of the matches that start at one place, the last is the longest.
        for start, end in dict(self.every_match(text, defined)).items():
            if not spans or start >= spans[-1][1]:
                spans.append((start, end))
        return sorted(_with_abbreviations(text, spans, defined))

    def every_match(self, text: str, defined: Definitions) -> Iterator[Span]:
        run = _words(text, defined)
        for first in range(len(run)):
            key: _Key = ()
            last = first
            while last < len(run) and (key := (*key, run[last].stem)) in self._openings:
                if self._matches(text, run[first : last + 1], key):
                    yield run[first].start, run[last].end
                last += 1

    def _matches(self, text: str, run: list[_Word], key: _Key) -> bool:
        quote = text[run[0].start : run[-1].end]
        if key not in self._names:
            return quote in self._acronyms
        # "cancer, breast" may be two things: across such a mark, only the name as it is written will do.
        return all(word.joined for word in run[1:]) or wording(quote) in self._written


@lru_cache(maxsize=2)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    concepts = [concept.names for concept in vocabulary.usable]
    capitals = [name.isupper() for names in concepts for name in names]
    return Lexicon(concepts, shouted=sum(capitals) > 0.9 * len(capitals))


@lru_cache(maxsize=2)
def remembered_lexicon(memory: Memory) -> Lexicon:
    return Lexicon([(words,) for words in memory.proposals])


@lru_cache(maxsize=2)
def extended_lexicon(vocabulary: Vocabulary, memory: Memory) -> Lexicon:
    """The vocabulary's names, and the wordings that people confirmed."""
    return lexicon_of(vocabulary) | remembered_lexicon(memory) if memory.proposals else lexicon_of(vocabulary)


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
