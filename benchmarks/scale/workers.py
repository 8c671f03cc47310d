"""Throughput with 1, 2, 4 and 8 workers, against a stand-in that takes 0.25 s over every call."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.shared import stand_in
from benchmarks.shared.site import instance, step

_LATENCY = 0.25
_POSTS_A_WORKER = 6


def measure() -> Iterator[Figure | str]:
    one = _posts_a_second(1)
    yield Figure("1 worker", one, "posts a second")
    for workers in (2, 4, 8):
        yield Figure(
            f"{workers} workers", 100 * _posts_a_second(workers) / workers / one, "% of linear", at_least=85
        )


def _posts_a_second(workers: int) -> float:
    posts = workers * _POSTS_A_WORKER
    with (
        stand_in.model_server(lambda: _LATENCY) as server,
        instance(OLLAMA_HOST=server.url, HOLDBACK_MODEL_CONCURRENCY=str(workers)) as running,
        tempfile.TemporaryDirectory() as folder,
    ):
        stand_in.write_posts(path := Path(folder) / "posts.csv", posts)
        project, _ = step(running, "benchmarks.shared.steps:scripted_project", path, 0)
        # A first run has each worker load the encoder.
        step(
            running,
            "benchmarks.shared.steps:finish",
            step(running, "benchmarks.shared.steps:start", project, 2 * workers),
        )
        ended = step(
            running, "benchmarks.shared.steps:finish", step(running, "benchmarks.shared.steps:start", project)
        )
    assert [state for _, state, _ in ended["work"]] == ["done"] * posts
    return posts / float(ended["seconds"])
