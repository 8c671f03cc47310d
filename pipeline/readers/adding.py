"""What the language models' readings add to the mentions of a first pass."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.context import Context
from pipeline.readers.merge import pair
from pipeline.readers.protocol import Merge, UnreadPassage
from pipeline.readers.reading import in_context
from pipeline.readers.registry import READERS
from pipeline.records import Mention
from pipeline.track_record import Role


@dataclass(frozen=True, slots=True)
class Additions:
    rivals: dict[int, Mention]
    """A model's own reading of a known mention, by that mention's position."""
    new: list[Mention]
    unread: tuple[UnreadPassage, ...]


def model_readings(context: Context, known: Sequence[Mention]) -> Additions:
    rivals: dict[int, Mention] = {}
    new: list[Mention] = []
    unread: list[UnreadPassage] = []
    for reader in () if context.config.given or context.config.whole_text else READERS:
        if (
            not (reader.language_model and reader.read)
            or Role.READER.key(reader.name) in context.config.left_out
        ):
            continue
        reading = reader.read(context, found := [*known, *new])
        quoted = [in_context(context, mention) for mention in reading.mentions]
        pairs = pair(found, quoted)
        if reader.merge is not Merge.ONLY_NEW:
            rivals = {at: quoted[n] for at, n in pairs.items() if at < len(known)} | rivals
        unpaired = (mention for n, mention in enumerate(quoted) if n not in pairs.values())
        new += [mention for mention in unpaired if not context.memory.recall(mention.words).suppressed]
        unread += reading.unread
    return Additions(rivals, new, tuple(unread))
