"""What a voter is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pipeline.config import Config
from pipeline.context import Context
from pipeline.records import Record
from pipeline.verdicts import Vote


@dataclass(frozen=True, slots=True)
class Voter:
    name: str
    """Stored as each vote's `by`, so it never changes, and the voter stays listed."""
    label: str
    """For the desk and the report."""
    vote: Callable[[Context, Record], Sequence[Vote]]
    """Gives no votes if it abstains. The record always has a menu.
    A standard run asks a language model only about records that the default rule holds.
    """
    language_model: bool = False
    is_on: Callable[[Config], bool] = lambda config: True
