"""How near a phrase lies to a concept, in meaning and in spelling."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from pipeline.context import Context
from pipeline.embedding.closeness import closeness
from pipeline.lexicon import lexicon_of
from pipeline.phrases.candidates import Features, Kind, Phrase
from pipeline.phrases.profile import profile_of
from pipeline.records import Menu
from pipeline.text.abbreviations import expand
from pipeline.text.normalising import is_function_word, lemmas, root

_LINES = 5


def nearest_concepts(context: Context, phrases: Sequence[Phrase]) -> list[Menu]:
    """A name or a variant of one needs no search."""
    texts = [_words(context, each) if each.kind is Kind.OTHER else None for each in phrases]
    distinct = list(dict.fromkeys(filter(None, texts)))
    menus = dict(zip(distinct, context.index.nearest(distinct, _LINES), strict=True)) if distinct else {}
    return [menus[text] if text else () for text in texts]


def nearness(context: Context, phrase: Phrase, menu: Menu, named_here: set[str]) -> Features:
    """`named_here` has the codes of the concepts that the document names outright."""
    if not menu:
        return {}
    best, words = menu[0], _words(context, phrase)
    close = closeness(context.index, best.similarity)
    ours, theirs = _roots(words), _roots(best.matched)
    shared = len(set(ours) & set(theirs))
    missing = (lemma for lemma in lemmas(best.matched) if root(lemma) not in ours)
    return {
        "closeness": close,
        "very_close": max(close - 0.6, 0),
        "margin": close - closeness(context.index, menu[-1].similarity),
        "spelling": fuzz.token_sort_ratio(" ".join(ours), " ".join(theirs)) / 100,
        "words_not_in_name": len(set(ours)) - shared,
        "name_words_missing": min(len(set(theirs)) - shared, 3),
        "part_of_name": set(ours) < set(theirs),
        "first_not_in_name": len(ours) > 1 and ours[0] not in theirs and shared > 0,
        "last_not_in_name": len(ours) > 1 and ours[-1] not in theirs and shared > 0,
        "same_ending": ours[-1:] == theirs[-1:],
        "head_missing": max((_headedness(context, each) for each in missing), default=0),
        "closeness_of_one_word": close * (len(ours) == 1),
        "named_here": best.code in named_here,
    }


def _headedness(context: Context, lemma: str) -> float:
    """An enzyme is not its deficiency. "Disease" adds nothing to a name, so leaving it out is harmless."""
    return (
        0
        if lemma in lexicon_of(context.vocabulary).generic
        else profile_of(context.vocabulary).word(lemma).head
    )


def _words(context: Context, phrase: Phrase) -> str:
    quote = context.text[slice(*phrase.span)]
    return expand(quote, context.text, context.abbreviations) or quote


def _roots(words: str) -> list[str]:
    return [root(lemma) for lemma in lemmas(words) if not is_function_word(lemma)]
