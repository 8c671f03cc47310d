"""Splitting "muscle and joint pain" into "muscle pain" and "joint pain"."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby

import regex

from pipeline.text.grammar import Grammar, grammar_of
from pipeline.text.spans import Segments, Span, quote_of
from pipeline.text.words import Token, tokens, words

_LABEL = r"[B-HJ-Z]|\d+|[IVX]{2,4}"
_LIST_REACH = 80


@cache
def _patterns(language: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """For the list that ends in a name, and for the word that follows one."""
    grammar = grammar_of(language)
    both = (f"{one}/{other}" for one in grammar.ands for other in grammar.ors)
    joining = "|".join(sorted({*both, *grammar.conjunctions}))
    label = r"\w+" if grammar.head_first else _LABEL
    return (
        regex.compile(rf"(?r)(?:\b(?P<item>\w+)\h*,\h+)*\b(?P<item>\w+),?\h+(?:{joining})\h+", regex.I),
        regex.compile(rf"\h+(?:{joining})\h+(?P<label>{label})\b"),
    )


def conjuncts(
    text: str, names: Sequence[Span], is_name: Callable[[str], bool], language: str
) -> Iterator[Segments]:
    """The names that share words with a match: "muscle pain" beside "joint pain", "hepatitis C" after B."""
    list_before, label_after = _patterns(language)
    starts, ends = {start for start, _ in names}, {end for _, end in names}
    for start, end in names:
        listed = list_before.match(text, max(start - _LIST_REACH, 0), start)
        endings = [(word.start, end) for word in words(text, (start, end))[1:]] if listed else []
        for item in sorted(listed.spans("item"), reverse=True) if listed else ():
            place = next((each for tail in endings if is_name(quote_of(text, each := (item, tail)))), None)
            if item[1] in ends:
                break
            if place:
                yield place
        if len(inside := words(text, (start, end))) > 1 and (after := label_after.match(text, end)):
            place = ((start, inside[-2].end), after.span("label"))
            if after.start("label") not in starts and is_name(quote_of(text, place)):
                yield place


def split(text: str, span: Span, is_name: Callable[[str], bool], language: str = "en") -> list[Segments]:
    """The mentions in a span: the span itself, unless it is a coordination that is not a name."""
    inside, grammar = tokens(text, span), grammar_of(language)
    parts = [
        list(part) for joins, part in groupby(inside, lambda token: token.key in grammar.joiners) if not joins
    ]
    coordinated = len(parts) > 1 and any(token.key in grammar.conjunctions for token in inside)
    if not coordinated or is_name(quote_of(text, (span,))):
        return [(span,)]
    readings = (_readings(parts, number, grammar) for number in range(len(parts)))
    return [
        next((option for option in options if is_name(quote_of(text, option))), guess)
        for options, guess in readings
    ]


def _readings(parts: list[list[Token]], number: int, grammar: Grammar) -> tuple[list[Segments], Segments]:
    """The ways to read one part, and the likeliest if the vocabulary knows none of them."""
    first, part, last = parts[0], parts[number], parts[-1]
    alone = (_span(part),)
    with_ending = [(*alone, _span(last[n:])) for n in range(1, len(last)) if part is not last]
    with_opening = [(_span(first[:n]), *alone) for n in range(len(first) - 1, 0, -1) if part is not first]
    guess: Segments = alone
    if len(part) == 1 and with_ending and len(first) == 1:
        guess = with_ending[0]
    elif (
        len(part) == 1
        and with_opening
        and (grammar.head_first or any(token.key in grammar.prepositions for token in first[:-1]))
    ):
        guess = with_opening[0]
    return [*with_ending, *with_opening, alone], guess


def _span(run: list[Token]) -> Span:
    return run[0].start, run[-1].end
