"""`make run`, twice, in an empty home."""

import os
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

_TIMES = """
    SELECT
        (SELECT min(finished_at) FROM vocabularies_vectorset),
        (SELECT finished_at FROM runs_run WHERE number = 1),
        (SELECT count(*) FROM runs_record JOIN runs_run run ON run.id = run_id
         WHERE number = 1 AND 'not_run' IN (voting_outcome, judge_outcome)),
        (SELECT started_at FROM runs_run WHERE number = 2),
        (SELECT finished_at FROM runs_run WHERE number = 2)
"""
_DEEP_PASS_ENDED = "SELECT count(*) FROM runs_run WHERE number = 2 AND state = 'finished'"


def measure() -> Iterator[Figure]:
    make: Any = Instance
    instance = make()
    # As a new user has it: the default models, imported into this home, and an adapted encoder.
    for name in (
        "HOLDBACK_READER_MODEL",
        "HOLDBACK_JUDGE_MODEL",
        "OLLAMA_MODELS",
        "HOLDBACK_ADAPT",
        "OMP_NUM_THREADS",
    ):
        del instance.environment[name]
    [port] = free_ports(1)
    try:
        with _make_run(instance, port) as process:
            _greeting(process)
            with psycopg.connect(instance.services["DATABASE_URL"], autocommit=True) as database:
                wait_until(lambda: database.execute(_DEEP_PASS_ENDED).fetchall()[0][0], seconds=2400)
                yield from figures(database)
        started = time.monotonic()
        with _make_run(instance, port):
            served = _when(lambda: _serves_pages(port), 120)
            yield Figure("Second start: `make run` to pages", served and served - started, "s", at_most=20)
    finally:
        instance.close()


def figures(database: "psycopg.Connection[Any]") -> Iterator[Figure]:
    [(usable, first, lacking, started, ended)] = database.execute(_TIMES).fetchall()
    seconds = first and (first - usable).total_seconds()
    yield Figure("From a usable vocabulary to records of all 40 posts", seconds, "s", at_most=60)
    yield Figure("Of those records, without votes or a verdict", lacking, at_most=0)
    minutes = ended and (ended - started).total_seconds() / 60
    yield Figure("The run with language models, from its start to its end", minutes, "min", at_most=20)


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


def _greeting(process: "subprocess.Popen[str]") -> None:
    assert process.stdout
    if not any(line.startswith("Holdback is running") for line in process.stdout):
        raise SystemExit("`make run` ended before it had started the demo.")


def _serves_pages(port: int) -> bool:
    try:
        return httpx.get(f"http://127.0.0.1:{port}/", follow_redirects=True, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _when(happened: Callable[[], bool], seconds: float) -> float | None:
    return time.monotonic() if wait_until(happened, seconds=seconds) else None
