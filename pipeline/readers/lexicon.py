"""The lexicon reader: the longest of the known names at each place in the text."""

from collections.abc import Sequence

from pipeline.context import Context
from pipeline.lexicon import extended_lexicon
from pipeline.readers.protocol import Reader, Reading
from pipeline.records import Mention


def read(context: Context, found: Sequence[Mention]) -> Reading:
    if not context.config.lexicon:
        return Reading()
    text, lexicon = context.text, extended_lexicon(context.vocabulary, context.memory)
    spans = lexicon.longest_matches(text, context.abbreviations)
    return Reading(tuple(Mention(((a, b),), text[a:b], frozenset({READER.name})) for a, b in spans))


READER: Reader = Reader(
    "lexicon",
    "Lexicon",
    "a match with a name in the vocabulary",
    read,
    matches_names=True,
    trust_weight=0.5,
)
