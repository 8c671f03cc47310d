"""A measured figure, and the target that it is held to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None
    """None when it could not be measured, which falls short of any target."""
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        bounds = (("at least", self.at_least), ("at most", self.at_most))
        return ", ".join(f"{words} {self._shown(bound)}" for words, bound in bounds if bound is not None)

    @property
    def met(self) -> bool:
        if self.value is None:
            return not self.target
        low = self.at_least is not None and self.value < self.at_least
        return not low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        verdict = f"  ({self.target}: {'met' if self.met else 'SHORT'})" if self.target else ""
        return f"{self.name}: {'unknown' if self.value is None else self._shown(self.value)}{verdict}"

    def _shown(self, number: float) -> str:
        digits = 0 if number == int(number) or abs(number) >= 100 else 1 if abs(number) >= 10 else 3
        return f"{number:,.{digits}f} {self.unit}".strip()


Part = Callable[[], Iterator[Figure | str]]
"""A piece of a benchmark that can run alone. A string that it yields is printed as it is."""
