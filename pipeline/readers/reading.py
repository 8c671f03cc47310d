"""Step one: every reader reads the document."""

from collections.abc import Mapping
from dataclasses import replace

from pipeline.context import Context
from pipeline.readers import given, whole_text
from pipeline.readers.merge import merge_reading
from pipeline.readers.protocol import Merge, Reading, UnreadPassage
from pipeline.readers.registry import READERS, readers_of
from pipeline.records import Mention
from pipeline.text.abbreviations import expand
from pipeline.text.denial import is_denied
from pipeline.text.spans import Segments


def read(context: Context) -> Reading:
    if context.config.whole_text:
        return whole_text.read(context)
    if context.config.given:
        return Reading(tuple(in_context(context, mention) for mention in given.read(context).mentions))
    found: list[Mention] = []
    unread: list[UnreadPassage] = []
    probabilities: Mapping[Segments, float] | None = None
    for reader in READERS:
        if reader.read:
            reading = reader.read(context, found)
            found = merge_reading(found, reading, reader.merge)
            unread += reading.unread
            if reader.merge is Merge.OVERRULE and reading.probabilities is not None:
                probabilities = reading.probabilities
    mentions = [in_context(context, mention) for mention in found]
    wanted = [mention for mention in mentions if not context.memory.recall(mention.words).suppressed]
    if probabilities is not None:
        wanted = [
            replace(each, confidence=round(probabilities.get(each.segments, 0.0), 4)) for each in wanted
        ]
    return Reading(tuple(wanted), tuple(unread), probabilities)


def in_context(context: Context, mention: Mention) -> Mention:
    """Add what the rest of the document says about a mention: its denial and its abbreviations."""
    cued = bool(mention.segments) and is_denied(context.text, mention.segments)
    expansion = expand(mention.quote, context.text, context.abbreviations)
    model_said = bool(mention.segments) and any(reader.language_model for reader in readers_of(mention))
    disputed = model_said and cued != mention.denied
    return replace(mention, denied=mention.denied or cued, denial_disputed=disputed, expansion=expansion)
