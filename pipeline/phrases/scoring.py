"""The chance that a phrase is a mention: a logistic regression, fitted once on public corpora."""

import math

from pipeline.context import Context
from pipeline.lexicon import is_acronym
from pipeline.phrases.candidates import Kind, candidates
from pipeline.phrases.features import PhraseFeatures
from pipeline.priors import weights
from pipeline.relevance import is_unwanted
from pipeline.text.spans import Span

_ACRONYM = 0.35


def probabilities(context: Context) -> dict[Span, float]:
    """What people have confirmed is certain, and what the lead did not ask for is left out."""
    phrases, by_name = list(candidates(context)), weights("phrase")
    features, found = PhraseFeatures(context, phrases), {}
    for phrase in phrases:
        quote = context.text[slice(*phrase.span)]
        if context.memory.recall(quote).proposed:
            found[phrase.span] = 1.0
        elif not is_unwanted(context, quote):
            odds = sum(by_name.get(name, 0) * value for name, value in features.of(phrase).items())
            found[phrase.span] = 1 / (1 + math.exp(-odds))
            # Whether an acronym is a mention differs from corpus to corpus, so that is left to a person.
            if phrase.kind is Kind.NAME and is_acronym(quote):
                found[phrase.span] = max(found[phrase.span], _ACRONYM)
    return found
