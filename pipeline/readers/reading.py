"""Step one: every configured reader reads the document."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.readers import model, second
from pipeline.readers.lexicon import lexicon_of
from pipeline.readers.merge import merge
from pipeline.readers.quoting import Reading
from pipeline.records import Mention, Reader
from pipeline.text.abbreviations import expand
from pipeline.text.denial import is_denied


def read(context: Context) -> Reading:
    config = context.config
    quoted = model.read(context) if config.reader else Reading()
    names = lexicon_of(context.vocabulary).read(context.text, context.abbreviations) if config.lexicon else []
    found = merge(quoted.mentions, names)
    missed = second.read(context, found) if config.second else Reading()
    mentions = (in_context(context, mention) for mention in (*found, *missed.mentions))
    return Reading(tuple(mentions), quoted.unread + missed.unread)


def in_context(context: Context, mention: Mention) -> Mention:
    """Add what the rest of the document says about a mention: its denial and its abbreviations."""
    cued = bool(mention.segments) and is_denied(context.text, mention.segments)
    expansion = expand(mention.quote, context.text, context.abbreviations)
    disputed = bool(mention.segments) and mention.readers != {Reader.LEXICON} and cued != mention.denied
    return replace(mention, denied=mention.denied or cued, denial_disputed=disputed, expansion=expansion)
