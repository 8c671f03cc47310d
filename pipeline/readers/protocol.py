"""What a reader is, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from pipeline.config import Config, ModelSpec
from pipeline.context import Context
from pipeline.records import Mention
from pipeline.text.spans import Segments, Span
from pipeline.verdicts import Cause


@dataclass(frozen=True, slots=True)
class UnreadPassage:
    """A passage that a reader failed on. It may hold mentions that nobody has found."""

    reader: str
    span: Span
    cause: Cause


@dataclass(frozen=True, slots=True)
class Reading:
    mentions: tuple[Mention, ...] = ()
    unread: tuple[UnreadPassage, ...] = ()
    probabilities: Mapping[Segments, float] | None = None
    """From a reader that scores every span: the chance that each is a mention. Spans left out have none."""


class Merge(Enum):
    """What happens where a reader's mention overlaps one that an earlier reader found."""

    KEEP_EARLIER = auto()
    """The earlier boundary stands, and both readers have the credit."""
    OVERRULE = auto()
    """This reader's boundary stands, and a bare match with a name goes if this reader doubts it."""
    OVERRULE_NAMES = auto()
    """The same, but only against bare matches with a name. Any other earlier boundary stands."""
    ONLY_NEW = auto()
    """This reader was shown the earlier mentions, so repeating one earns it no credit."""


@dataclass(frozen=True, slots=True)
class Reader:
    name: str
    """Stored with every mention that it finds, so it never changes."""
    label: str
    """For a report's tables."""
    phrase: str
    """For the desk, after "Found by"."""
    read: Callable[[Context, Sequence[Mention]], Reading] | None
    """Takes the earlier readers' mentions, and gives only its own: none if the run has it switched off.
    None for a reader that does not take its turn with the others.
    """
    merge: Merge = Merge.KEEP_EARLIER
    language_model: bool = False
    """A language model also says whether each of its mentions is denied."""
    model_in: Callable[[Config], ModelSpec | None] = lambda config: config.reader
    """Which language model it calls, if it calls one."""
    matches_names: bool = False
    """Its mentions are names by construction."""
    corroborates: bool = False
    """It reads the sentence, so it is evidence for a mention apart from the vocabulary check."""
    ships_alone: bool = True
    """Whether any rule may ship a mention that no other reader found."""
    trust_weight: float = 0.0
    """What it adds to a record's log odds, until the trust score is calibrated."""
