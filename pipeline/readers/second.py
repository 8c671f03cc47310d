"""The second reader: another model sees the mentions so far, and is asked what was missed."""

from collections.abc import Sequence
from functools import partial

from pipeline.context import Context
from pipeline.llm.chat import Purpose
from pipeline.readers.merge import unmatched
from pipeline.readers.quoting import Reading, quote_passages
from pipeline.records import Mention, Reader
from pipeline.text.spans import Span, overlap


def read(context: Context, found: Sequence[Mention]) -> Reading:
    def shown(passage: Span) -> dict[str, list[str]]:
        return {"found": [mention.quote for mention in found if overlap(mention.segments, (passage,))]}

    ask = partial(context.ask, context.config.second, Purpose.SECOND)
    reading = quote_passages(context, Reader.SECOND, ask, "second", shown)
    # It was shown these mentions, so repeating one corroborates nothing.
    return Reading(tuple(unmatched(found, reading.mentions)), reading.unread)
