"""Two hundred faults during one run, while three people review. Nobody intervenes.

The supervisor restarts what is killed. The model server is a stand-in, which goes away and comes back.
"""

import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx
import redis

from benchmarks.figures import Figure
from benchmarks.shared import stand_in
from benchmarks.shared.accepting import accepted
from benchmarks.shared.site import Endpoints, Site, instance, step

_EACH = 40
_POSTS = 600
_UNREADABLE = range(5, 5 + 4 * _EACH, 4)
_ANNOTATORS = 3
_BETWEEN_SECONDS = (3, 8)


def measure() -> Iterator[Figure | str]:
    calm, stop = threading.Event(), threading.Event()
    with (
        # Slow enough that the run outlasts the faults.
        stand_in.model_server(lambda: 0 if calm.is_set() else 0.3) as server,
        instance(OLLAMA_HOST=server.url, HOLDBACK_MODEL_CONCURRENCY="2") as running,
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(_ANNOTATORS) as people,
    ):
        stand_in.write_posts(path := Path(folder) / "posts.csv", _POSTS, _UNREADABLE)
        project, sessions = step(running, "benchmarks.shared.steps:scripted_project", path, _ANNOTATORS)
        desks = [Endpoints(Site(running.url.rstrip("/"), project, {}, each)) for each in sessions]
        run = step(running, "benchmarks.shared.steps:start", project)
        reviews = [people.submit(_review, desk, stop) for desk in desks]
        try:
            injected = _inject(running, server)
            calls = len(server.script.calls)
            calm.set()
            ended = step(running, "benchmarks.shared.steps:finish", run)
        finally:
            stop.set()
        acknowledged = {token for review in reviews for token in review.result()}
        stored = set(step(running, "benchmarks.shared.steps:tokens", project))
        after = len(server.script.calls) - calls
    yield Figure("Faults, unreadable documents included", injected + len(_UNREADABLE), at_least=200)
    yield Figure("Calls after the last fault, which show that the run was still going", after, at_least=1)
    yield from _outcome(ended)
    yield Figure("Decisions acknowledged", len(acknowledged), at_least=100)
    yield Figure("Of those, lost", len(acknowledged - stored), at_most=0)
    yield Figure("Records decided twice", ended["decided twice"], at_most=0)


def _inject(running: Any, server: Any) -> int:
    def lose_redis() -> None:
        redis.Redis.from_url(running.services["REDIS_URL"]).flushall()
        running.kill("redis")
        running.start("redis")

    def stop_the_model_server() -> None:
        server.stop()
        time.sleep(3)
        server.start()

    kinds: list[Callable[[], None]] = [
        lambda: running.kill("worker-models"),
        lose_redis,
        lambda: running.kill("postgres"),
        stop_the_model_server,
    ]
    draw = random.Random(0)
    faults = draw.sample(kinds * _EACH, len(kinds) * _EACH)
    for fault in faults:
        time.sleep(draw.uniform(*_BETWEEN_SECONDS))
        fault()
    return len(faults)


def _review(desk: Endpoints, stop: threading.Event) -> list[str]:
    """As the page does: a decision that gets no answer, or a server's error, is sent again with its token."""
    acknowledged, state, token = [], None, str(uuid4())
    while not stop.wait(1):
        try:
            if state:
                state = desk.post("decide", {}, token=token, **accepted(state))
                acknowledged.append(token)
                token = str(uuid4())
            else:
                state = desk.post("show", {})
        except httpx.HTTPError as error:
            if isinstance(error, httpx.HTTPStatusError) and error.response.is_client_error:
                raise
    return acknowledged


def _outcome(ended: dict[str, Any]) -> Iterator[Figure | str]:
    failed = {key: error for key, state, error in ended["work"] if state == "failed" and error}
    done = [key for key, state, _ in ended["work"] if state == "done"]
    planted = set(map(str, _UNREADABLE))
    yield Figure("Documents done, or failed with a cause", len(done) + len(failed), at_least=_POSTS)
    yield Figure("Unreadable documents shown as failed", len(planted & failed.keys()), at_least=len(planted))
    yield Figure("Sound documents that failed", len(failed.keys() - planted), at_most=0)
    yield from sorted({f"  {error}" for key, error in failed.items() if key not in planted})
    starts = [count for key, count in ended["attempts"].items() if key not in planted]
    yield Figure("Sound documents that a fault cut short", sum(count > 1 for count in starts), at_least=1)
    yield Figure("Most attempts counted against one of them", max(starts))
    wrong = [key for key in done if sorted(ended["quotes"][key]) != sorted(stand_in.QUOTES)]
    yield Figure("Done documents with a record missing or doubled", len(wrong), at_most=0)


PARTS = {"run": measure}
