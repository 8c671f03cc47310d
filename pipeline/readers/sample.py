"""The model reader's reading again, above temperature 0. Voting asks for it in study mode."""

from functools import partial

from pipeline.context import Context
from pipeline.llm.chat import Purpose
from pipeline.readers.protocol import Reader, Reading
from pipeline.readers.quoting import quote_passages

READER = Reader(
    "sample",
    "Voting samples",
    "a voting sample",
    read=None,
    language_model=True,
    ships_alone=False,
    trust_weight=-2.0,
)


def read(context: Context, draw: int) -> Reading:
    ask = partial(context.ask, context.config.reader, Purpose.VOTE, draw=draw)
    return quote_passages(context, READER.name, ask, "read")
