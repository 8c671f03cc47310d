"""The model reader: the language model quotes each mention."""

from functools import partial

from pipeline.context import Context
from pipeline.llm.chat import Purpose
from pipeline.readers.quoting import Reading, quote_passages
from pipeline.records import Reader


def read(context: Context) -> Reading:
    ask = partial(context.ask, context.config.reader, Purpose.READ)
    return quote_passages(context, Reader.MODEL, ask, "read")


def sample(context: Context, draw: int) -> Reading:
    """The same reading above temperature 0, for voting."""
    ask = partial(context.ask, context.config.reader, Purpose.VOTE, draw=draw)
    return quote_passages(context, Reader.SAMPLE, ask, "read")
