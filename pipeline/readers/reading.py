"""Step one: every configured reader reads the document."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.readers import learned, model, second
from pipeline.readers.lexicon import Lexicon, extended_lexicon
from pipeline.readers.merge import merge
from pipeline.readers.quoting import Reading
from pipeline.records import Mention, Reader
from pipeline.text.abbreviations import expand
from pipeline.text.denial import is_denied

_DEAF_TO_DENIAL = frozenset({Reader.LEXICON, Reader.LEARNED})


def read(context: Context) -> Reading:
    config, memory = context.config, context.recollection
    quoted = model.read(context) if config.reader else Reading()
    lexicon = extended_lexicon(context.vocabulary, memory) if config.lexicon else Lexicon()
    found = merge(quoted.mentions, lexicon.read(context.text, context.abbreviations))
    tagging = learned.read(context) if context.learner else None
    if tagging:
        found = tagging.joined_by(found)
    missed = second.read(context, found) if config.second else Reading()
    mentions = (in_context(context, mention) for mention in (*found, *missed.mentions))
    wanted = (mention for mention in mentions if not memory.recall(mention.words).suppressed)
    return Reading(tuple(map(tagging.rated, wanted) if tagging else wanted), quoted.unread + missed.unread)


def in_context(context: Context, mention: Mention) -> Mention:
    """Add what the rest of the document says about a mention: its denial and its abbreviations."""
    cued = bool(mention.segments) and is_denied(context.text, mention.segments)
    expansion = expand(mention.quote, context.text, context.abbreviations)
    disputed = bool(mention.segments) and not mention.readers <= _DEAF_TO_DENIAL and cued != mention.denied
    return replace(mention, denied=mention.denied or cued, denial_disputed=disputed, expansion=expansion)
