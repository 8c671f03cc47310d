"""What a judge is."""

from collections.abc import Callable
from dataclasses import dataclass

from pipeline.config import Config
from pipeline.context import Context
from pipeline.records import Record
from pipeline.verdicts import Judgement


@dataclass(frozen=True, slots=True)
class Judge:
    name: str
    """Stored as each verdict's `by`, so it never changes."""
    label: str
    """For the desk."""
    judge: Callable[[Context, Record], Judgement]
    """The record always has a menu. A standard run asks a language model only about held records."""
    language_model: bool = False
    is_on: Callable[[Config], bool] = lambda config: True
