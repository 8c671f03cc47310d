"""A scripted model server of fixed latency, and posts for it to read."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests import scripted

QUOTES = ["woozy", "queasy"]
"""Each post has these two mentions, and both are held."""
UNREADABLE = "unreadable"


@contextmanager
def model_server(latency: Callable[[], float]) -> Iterator[Any]:
    untyped: Any = scripted

    def read(call: Any) -> Any:
        return "[" if UNREADABLE in call.prompt else untyped.quotes(*QUOTES)

    server = untyped.ScriptedServer()
    server.script = untyped.Script(read=read)
    answer = server.script.answer

    def slowly(*question: Any) -> Any:
        time.sleep(latency())
        return answer(*question)

    server.script.answer = slowly
    server.start()
    try:
        yield server
    finally:
        server.stop()


def write_posts(path: Path, count: int, unreadable: range = range(0)) -> None:
    ends = (UNREADABLE if n in unreadable else "that was all" for n in range(count))
    lines = (f"{n},On day {n} I was woozy and then queasy and {end}.\n" for n, end in enumerate(ends))
    path.write_text("id,text\n" + "".join(lines))
