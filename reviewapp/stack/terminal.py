"""Progress, on standard error: live on a terminal, plain lines elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    console.print(message)


@contextmanager
def step(doing: str) -> Iterator[None]:
    if not console.is_terminal:
        say(f"{doing}...")
        yield
        return
    began = time.monotonic()
    with console.status(Text(doing)):
        yield
    console.print(Text.assemble(("✓ ", "green"), doing, (f"  {time.monotonic() - began:.1f} s", "dim")))
