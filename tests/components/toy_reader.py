"""A whole reader in one file: whatever stands between asterisks is a mention."""

import re

from pipeline.readers.protocol import Reader, Reading
from pipeline.records import Mention


def read(context, found):
    starred = re.finditer(r"\*(.+?)\*", context.text)
    return Reading(tuple(Mention((each.span(1),), each[1], frozenset({READER.name})) for each in starred))


READER = Reader("asterisks", "Asterisks", "the asterisks around it", read)
