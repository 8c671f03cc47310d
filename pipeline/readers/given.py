"""The file's own mentions, for a run that only links and describes them."""

from pipeline.context import Context
from pipeline.readers.protocol import Reader, Reading
from pipeline.records import Mention
from pipeline.text.spans import quote_of


def read(context: Context) -> Reading:
    """Only the places count. Codes and denials in the file are ignored."""
    marked = context.document.annotations or ()
    places = sorted({each.segments for each in marked if each.segments})
    names = frozenset({READER.name})
    return Reading(tuple(Mention(place, quote_of(context.text, place), names) for place in places))


READER = Reader("given", "Given in the file", "the file's own marks", read=None, corroborates=True)
