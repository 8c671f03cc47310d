"""The model reader: the language model quotes each mention."""

from pipeline.context import Context
from pipeline.llm.chat import Purpose
from pipeline.readers.quoting import Reading, quote_passages
from pipeline.records import Reader


def read(context: Context) -> Reading:
    return quote_passages(context, Reader.MODEL, context.config.reader, Purpose.READ, "read")


def sample(context: Context, draw: int) -> Reading:
    """The same reading above temperature 0, for voting."""
    return quote_passages(context, Reader.SAMPLE, context.config.reader, Purpose.VOTE, "read", draw=draw)
