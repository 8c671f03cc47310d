"""The chance that a phrase is a mention: a logistic regression, fitted once on public corpora."""

from pipeline.context import Context
from pipeline.phrases.candidates import Kind, candidates
from pipeline.phrases.features import PhraseFeatures
from pipeline.priors import probability
from pipeline.relevance import is_unwanted
from pipeline.text.spans import Span

# Whether an acronym counts, and where a mention starts, differs from corpus to corpus. So a name is
# doubted only for being an ordinary word, and the rest is left to a person.
_OF_NAMES = ("name_bias", "name_ordinary", "name_plain_among_unusual")


def probabilities(context: Context) -> dict[Span, float]:
    """What people have confirmed is certain, and what the lead did not ask for is left out."""
    phrases = list(candidates(context))
    features, found = PhraseFeatures(context, phrases), {}
    for phrase in phrases:
        quote = context.text[slice(*phrase.span)]
        if context.memory.recall(quote).proposed:
            found[phrase.span] = 1.0
        elif not is_unwanted(context, quote):
            own = features.of(phrase)
            counted = {name: own.get(name, 0) for name in _OF_NAMES} if phrase.kind is Kind.NAME else own
            found[phrase.span] = probability("phrase", counted)
    return found
