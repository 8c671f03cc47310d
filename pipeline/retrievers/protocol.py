"""What a retriever is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pipeline.context import Context
from pipeline.records import Menu


@dataclass(frozen=True, slots=True)
class Retriever:
    name: str
    retrieve: Callable[[Context, Sequence[str]], list[Menu]]
    """For each text, lines for usable concepts, best first."""
    leads: bool = False
    """Its lines head the menu as they come. The other retrievers' lines follow, by similarity."""
