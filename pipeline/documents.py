"""Documents as files hold them: text, and any mentions that were already marked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from pipeline.text.spans import Segments


class Status(StrEnum):
    SHIPPED = "shipped"
    HELD = "held"
    REVIEWED = "reviewed"


@dataclass(frozen=True, slots=True)
class Annotation:
    """A mention with its codes: gold, a person's decision, or an exported record."""

    segments: Segments
    codes: tuple[str, ...] = ()
    denied: bool = False
    label: str = ""
    """The entity type, in files that mark several."""
    status: Status | None = None
    answered: bool = True
    """With no codes: True says that no concept exists, False that the pipeline gave no answer."""


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    annotations: tuple[Annotation, ...] | None = None
    """None when nobody marked this text; empty when somebody did and found nothing."""
    metadata: Mapping[str, str] = field(default_factory=dict)
