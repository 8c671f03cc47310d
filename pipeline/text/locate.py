"""Turning a model's quotes into segments. Models count characters badly, so they are never asked to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from rapidfuzz import fuzz

from pipeline.text.grammar import grammar_of
from pipeline.text.normalising import Normaliser, normaliser_of
from pipeline.text.spans import Segments, Span, overlap
from pipeline.text.words import Token, tokens, words

_WRAPPING = " \t\r\n.,;:!?\"'\u2018\u2019\u201c\u201d\u3002\uff0c"
_SENTENCE_MARKS = frozenset(".!?;\u3002")
_LONGEST_GAP = 8
_SPARE_WORDS, _ALIKE = 2, 85


@dataclass(frozen=True, slots=True)
class Quote:
    words: str
    before: str = ""


def locate(text: str, within: Span, quotes: Sequence[Quote], language: str = "en") -> list[Segments]:
    """A place for each quote, or no segments for one that is not in the text.

    Quotes of the same words take different occurrences for as long as there are any.
    """
    passage, joiners = tokens(text, within), grammar_of(language).joiners
    options = [
        {place: _agreement(passage, place, quote.before) for place in _places(passage, quote.words, joiners)}
        for quote in quotes
    ]
    placed: list[Segments] = [()] * len(quotes)

    def certainty(n: int) -> tuple[int, int]:
        return max(options[n].values(), default=0), len(quotes[n].words)

    def merit(place: Segments, agreement: int) -> tuple[bool, int, bool]:
        return place not in placed, agreement, not any(overlap(place, taken) for taken in placed)

    for n in sorted(range(len(quotes)), key=certainty, reverse=True):
        if options[n]:
            placed[n] = max(options[n].items(), key=lambda option: merit(*option))[0]
    return placed


def nearest_words(text: str, within: Span, quote: str, language: str) -> Segments:
    """For a quote that is not in the text: the same words in another form or order, if any are there."""
    passage, sought = tokens(text, within), words(quote)
    roots = partial(_roots, normaliser_of(language))
    wanted, best, place = roots(sought), float(_ALIKE), None
    for first, opening in enumerate(passage):
        run = passage[first : first + len(sought) + _SPARE_WORDS] if roots([opening]) else []
        for count, closing in enumerate(takewhile(lambda token: token.key not in _SENTENCE_MARKS, run), 1):
            if roots([closing]) and (likeness := fuzz.ratio(wanted, roots(run[:count]))) > best:
                best, place = likeness, (opening.start, closing.end)
    return (place,) if place else ()


def _roots(normaliser: Normaliser, run: Sequence[Token]) -> str:
    content = (token.key for token in run if token.is_word and not normaliser.is_function_word(token.key))
    return " ".join(
        sorted(normaliser.root(lemma) for key in content for lemma in normaliser.lemmas_of_word(key))
    )


def _places(passage: list[Token], quote: str, joiners: frozenset[str]) -> list[Segments]:
    """Where the quote stands: as written, else with other punctuation, else as part of a coordination."""
    wanted = tokens(quote.strip(_WRAPPING))
    bare = [token for token in wanted if token.is_word]
    loose = [token for token in passage if token.is_word or token.key in _SENTENCE_MARKS]
    for among, sought in ((passage, wanted), (loose, bare)):
        if runs := _runs(among, sought):
            return [((among[first].start, among[last].end),) for first, last in runs]
    return [
        ((passage[a].start, passage[b].end), (passage[c].start, passage[d].end))
        for cut in range(1, len(wanted))
        for a, b in _runs(passage, wanted[:cut])
        for c, d in _runs(passage, wanted[cut:])
        if 0 < c - b <= _LONGEST_GAP and _coordinates(passage[b + 1 : c], joiners)
    ]


def _runs(among: list[Token], sought: list[Token]) -> list[tuple[int, int]]:
    keys, wanted = [token.key for token in among], [token.key for token in sought]
    starts = range(len(keys) - len(wanted) + 1) if wanted else ()
    return [(n, n + len(wanted) - 1) for n in starts if keys[n : n + len(wanted)] == wanted]


def _coordinates(gap: list[Token], joiners: frozenset[str]) -> bool:
    keys = {token.key for token in gap}
    return bool(keys & joiners) and not keys & _SENTENCE_MARKS


def _agreement(passage: list[Token], place: Segments, before: str) -> int:
    """How many of the words said to come before the quote do come before this place."""
    actual = [token.key for token in passage if token.is_word and token.end <= place[0][0]]
    pairs = zip(reversed(actual), reversed([token.key for token in words(before)]), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
