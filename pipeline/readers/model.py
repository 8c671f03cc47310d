"""The model reader: the language model quotes each mention."""

from collections.abc import Sequence
from functools import partial

from pipeline.context import Context
from pipeline.llm.chat import Purpose
from pipeline.readers.protocol import Reader, Reading
from pipeline.readers.quoting import quote_passages
from pipeline.records import Mention


def read(context: Context, found: Sequence[Mention]) -> Reading:
    if not context.config.reader:
        return Reading()
    ask = partial(context.ask, context.config.reader, Purpose.READ)
    return quote_passages(context, READER.name, ask, "read")


READER: Reader = Reader(
    "model", "Model", "the reading model", read, language_model=True, corroborates=True, trust_weight=0.5
)
