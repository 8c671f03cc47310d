"""The chance that a phrase is a mention: a logistic regression, fitted once on public corpora."""

from pipeline.context import Context
from pipeline.phrases.candidates import Kind, candidates
from pipeline.phrases.features import PhraseFeatures
from pipeline.priors import probability
from pipeline.relevance import is_unwanted
from pipeline.text.spans import Span
from pipeline.variants import variants_of

# Whether an acronym counts, and where a mention starts, differs from corpus to corpus. So a name is
# doubted only where names are proper nouns and it is an ordinary word: "nice" is not Nice.
_OF_NAMES = ("name_bias", "name_ordinary", "name_plain_among_unusual")


def probabilities(context: Context) -> dict[Span, float]:
    """What people have confirmed is certain, and what the lead did not ask for is left out."""
    phrases = list(candidates(context))
    described, found = PhraseFeatures(context, phrases), {}
    features = [described.of(phrase) for phrase in phrases]
    uses_capitals = any("name_capitalised_among_unusual" in each for each in features)
    for phrase, own in zip(phrases, features, strict=True):
        quote = context.text[slice(*phrase.span)]
        if context.memory.recall(quote).proposed:
            found[phrase.span] = 1.0
        elif not is_unwanted(context, quote):
            if phrase.kind is Kind.NAME:
                is_proper = uses_capitals and _is_listed_with_a_capital(context, quote)
                own = {name: own.get(name, 0) for name in (_OF_NAMES if is_proper else _OF_NAMES[:1])}
            found[phrase.span] = probability("phrase", own)
    return found


def _is_listed_with_a_capital(context: Context, quote: str) -> bool:
    vocabulary = context.vocabulary
    listed = variants_of(vocabulary).names_like(vocabulary.normaliser.lemmas(quote)).values()
    return not any(name[:1].islower() for name in listed)
