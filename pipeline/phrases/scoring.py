"""The chance that a phrase is a mention with the right concept first, with no labels from the project.

Two logistic regressions, fitted once on public corpora by `python -m benchmarks.accuracy.fit`. The first
needs no encoder, and screens out most phrases, since embedding them all would take a second an abstract.
"""

import math
from collections.abc import Mapping

from pipeline.context import Context
from pipeline.phrases.candidates import Candidates, Features, Kind, Phrase
from pipeline.phrases.nearness import nearest_concepts, nearness
from pipeline.priors import weights
from pipeline.records import Menu
from pipeline.relevance import is_asked_for, is_unwanted
from pipeline.text.spans import Span

SCREEN_ABOVE = 0.01


def probabilities(context: Context) -> dict[Span, float]:
    """People's own wordings are certain, and spans that are left out have next to no chance."""
    screened = [each for each in Candidates(context) if passes_screen(each)]
    found = {}
    for phrase, menu, features in with_nearness(context, screened):
        quote = context.text[slice(*phrase.span)]
        if context.memory.recall(quote).proposed:
            found[phrase.span] = 1.0
        elif is_asked_for(context, menu[0].code) if menu else not is_unwanted(context, quote):
            found[phrase.span] = probability(features, weights("phrase"))
    return found


def passes_screen(phrase: Phrase) -> bool:
    return phrase.kind is not Kind.OTHER or probability(phrase.features, weights("screen")) > SCREEN_ABOVE


def with_nearness(context: Context, phrases: list[Phrase]) -> list[tuple[Phrase, Menu, Features]]:
    """Each with its nearest concepts, unless it is a name or a variant, and with all of its features."""
    names = (context.text[slice(*phrase.span)] for phrase in phrases if phrase.kind is Kind.NAME)
    named_here = {concept.code for name in names for concept in context.vocabulary.named(name)}
    return [
        (phrase, menu, phrase.features | nearness(context, phrase, menu, named_here))
        for phrase, menu in zip(phrases, nearest_concepts(context, phrases), strict=True)
    ]


def probability(features: Features, by_name: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(by_name.get(name, 0) * value for name, value in features.items())))
