"""The second reader: another model sees the mentions so far, and is asked what was missed."""

from collections.abc import Sequence
from functools import partial

from pipeline.context import Context
from pipeline.llm.chat import Purpose
from pipeline.readers.protocol import Merge, Reader, Reading
from pipeline.readers.quoting import quote_passages
from pipeline.records import Mention
from pipeline.text.spans import Span, overlap


def read(context: Context, found: Sequence[Mention]) -> Reading:
    def shown(passage: Span) -> dict[str, list[str]]:
        return {"found": [mention.quote for mention in found if overlap(mention.segments, (passage,))]}

    if not context.config.second:
        return Reading()
    ask = partial(context.ask, context.config.second, Purpose.SECOND)
    return quote_passages(context, READER.name, ask, "second", shown)


READER: Reader = Reader(
    "second",
    "Second reader",
    "the second model",
    read,
    merge=Merge.ONLY_NEW,
    language_model=True,
    model_in=lambda config: config.second,
    corroborates=True,
)
