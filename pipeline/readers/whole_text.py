"""In whole-text coding, the document itself is the one mention."""

from pipeline.context import Context
from pipeline.readers.protocol import Reader, Reading
from pipeline.records import Mention


def read(context: Context) -> Reading:
    return Reading((Mention(((0, len(context.text)),), context.text, frozenset({READER.name})),))


READER = Reader("whole_text", "The whole text", "taking the whole text", read=None, corroborates=True)
