"""Everything that decides a run's answers. It is frozen when the run starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

MENU_LINES = 20
NO_DIGEST = "unreported"
"""The digest of every model on an OpenAI-compatible server, which knows only names."""


class Mode(StrEnum):
    STANDARD = "standard"
    """Votes on the pick, and the judge, for the records that the default rule holds."""
    STUDY = "study"
    """Every layer on every record, with votes on the whole reading."""


@dataclass(frozen=True, slots=True)
class ModelSpec:
    name: str
    digest: str = ""
    family: str = ""
    think: str = ""
    """`off`, `on` or a reasoning effort; empty for a model that cannot think."""
    context: int = 4096
    runner: str = ""
    """The engine that Ollama named for it, from 0.40 on. A conversion changes this and the digest."""


@dataclass(frozen=True, slots=True)
class ExampleMention:
    quote: str
    before: str = ""
    denied: bool = False


@dataclass(frozen=True, slots=True)
class Example:
    """A short text with its mentions, showing the model reader the project's conventions."""

    text: str
    mentions: tuple[ExampleMention, ...]


@dataclass(frozen=True, slots=True)
class Config:
    entity: str
    """What to look for, in the lead's words."""
    guidelines: str = ""
    examples: tuple[Example, ...] = ()
    branches: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    """The project's own names for concepts, as (code, words)."""
    mode: Mode = Mode.STANDARD
    reader: ModelSpec | None = None
    """Quotes, picks, corrects itself and votes. Without it, no model is called at all."""
    reading_temperature: float = 0.0
    """For the reader's quoting alone. Picks, corrections, the second reader and the judge stay at 0."""
    second: ModelSpec | None = None
    judge: ModelSpec | None = None
    lexicon: bool = True
    similar_phrases: bool = False
    """On wherever the lexicon is, except in runs that were frozen before this reader existed."""
    given: bool = False
    """The documents' own marks are the mentions, and no other reader reads."""
    learner: int = 0
    """The number of the learner's version, or 0 for none."""
    majority_replaces: bool = False
    votes: int = 3
    vote_temperature: float = 0.7
    passage_bytes: int = 2000
    seed: int = 0
    prompts: Mapping[str, str] = field(default_factory=dict)
    """Template sources by name, so that an upgrade does not change a run that is under way."""

    @property
    def models(self) -> tuple[ModelSpec, ...]:
        return tuple(dict.fromkeys(model for model in (self.reader, self.second, self.judge) if model))
