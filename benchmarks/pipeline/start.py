"""`make run`, twice, in an empty home."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import psycopg

from benchmarks.figures import Figure
from benchmarks.paths import CHECKOUT
from reviewapp.stack.addresses import free_ports
from reviewapp.stack.processes import wait_until
from tests.instance import Instance

_HELD_WITH_EVIDENCE = """
    SELECT count(*) FROM runs_record WHERE NOT shipped
    AND voting_outcome NOT IN ('not_run', 'could_not_run')
    AND judge_outcome NOT IN ('not_run', 'could_not_run')
"""


def measure() -> Iterator[Figure]:
    make: Any = Instance
    instance = make()
    # As a new user has it: the default models, imported into this home.
    for name in ("HOLDBACK_READER_MODEL", "HOLDBACK_JUDGE_MODEL", "OLLAMA_MODELS"):
        del instance.environment[name]
    [port] = free_ports(1)
    try:
        with _make_run(instance, port) as process:
            downloaded = _end_of_downloads(process)
            with psycopg.connect(instance.services["DATABASE_URL"], autocommit=True) as database:
                arrived = _when(lambda: database.execute(_HELD_WITH_EVIDENCE).fetchall()[0][0] >= 2, 900)
            waited = arrived and arrived - downloaded
            yield Figure(
                "First start: downloads to held records with votes and a verdict", waited, "s", at_most=600
            )
        started = time.monotonic()
        with _make_run(instance, port):
            served = _when(lambda: _serves_pages(port), 120)
            yield Figure("Second start: `make run` to pages", served and served - started, "s", at_most=20)
    finally:
        instance.close()


@contextmanager
def _make_run(instance: Any, port: int) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(
        ["make", "run", f"ARGS=--port {port}"],
        cwd=CHECKOUT,
        env=instance.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGINT)
            process.communicate()


def _end_of_downloads(process: "subprocess.Popen[str]") -> float:
    """When the first model's import began. The second model's download, which follows, is timed too."""
    assert process.stdout
    for line in process.stdout:
        if re.match("Importing .* into Ollama", line):
            return time.monotonic()
    raise SystemExit("`make run` ended before it imported a model.")


def _serves_pages(port: int) -> bool:
    try:
        return httpx.get(f"http://127.0.0.1:{port}/", follow_redirects=True, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _when(happened: Callable[[], bool], seconds: float) -> float | None:
    return time.monotonic() if wait_until(happened, seconds=seconds) else None
