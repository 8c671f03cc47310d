"""The desk and every page, over HTTP, with a million records and 200,000 decisions, and with a tenth."""

import html
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urljoin

import httpx
import numpy as np
import psutil

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.shared.accepting import accepted
from benchmarks.shared.site import Endpoints, Site, instance, step

SMALL, LARGE = 100_000, 1_000_000
LONGEST = 2_000_000
ANNOTATORS = 20
_GROWTH, _FAST_MS = 1.5, 100
_CROWD_SECONDS = 60
_STEPS = 200
_LOADS = 7


def one_annotator() -> Iterator[Figure | str]:
    with _filled(LARGE) as (running, site, _sessions):
        long, characters, records = step(running, "benchmarks.scale.steps:long_document", LONGEST, ANNOTATORS)
        held = step(running, "benchmarks.scale.steps:contents", site.id)
        sent = step(running, "benchmarks.scale.steps:statements", site.id, _STEPS)
        usual, longest = _step_medians(site, replace(site, id=long))
    yield f"{LARGE:,} records, with " + ", ".join(f"{count:,} {name}" for name, count in held.items())
    yield Figure(
        f"Queries of submit and next, with BEGIN and COMMIT: most in {_STEPS}",
        max(sent["decide"]),
        at_most=12,
    )
    yield Figure("Queries meanwhile in the background, to load the record after it", max(sent["peek"]))
    yield Figure("Queries meanwhile in the background, for the heading's counts", max(sent["pulse"]))
    yield Figure("Submit and next, one annotator: median", usual, "ms", at_most=25)
    yield Figure(
        f"The same in a document of {characters:,} characters and {records:,} records", longest, "ms"
    )
    yield Figure("The long document over the median", longest / usual, at_most=2)


def memory() -> Iterator[Figure | str]:
    with _filled(LARGE) as (running, site, _sessions):
        measured = step(running, "benchmarks.scale.steps:memory_seconds", site.id)
    yield from (Figure(name, seconds, "s") for name, seconds in measured.items())


def report() -> Iterator[Figure | str]:
    with _filled(LARGE) as (running, site, _sessions):
        records, seconds = step(running, "benchmarks.scale.steps:timed_report", site.id)
    yield Figure("Records in the report", records, at_least=LARGE)
    yield Figure("Making it, in a worker", seconds, "s", at_most=180)


def pages() -> Iterator[Figure | str]:
    small, large = _page_times(SMALL), _page_times(LARGE)
    kinds = sorted(small.keys() & large.keys(), key=lambda kind: -large[kind])
    growing = [kind for kind in kinds if large[kind] >= _FAST_MS and large[kind] > _GROWTH * small[kind]]
    yield f"| Page | {SMALL:,} records, ms | {LARGE:,} records, ms | |\n|---|--:|--:|---|"
    for kind in kinds:
        yield f"| {kind} | {small[kind]:.0f} | {large[kind]:.0f} | {'grows' if kind in growing else ''} |"
    yield Figure(f"Slowest of {len(kinds)} kinds of page", large[kinds[0]], "ms", at_most=1000)
    yield Figure("Pages that only one of the sizes has", len(small.keys() ^ large.keys()), at_most=0)
    yield Figure(
        f"Pages over {_GROWTH} times their time at a tenth of the data, and not under {_FAST_MS} ms",
        len(growing),
        at_most=0,
    )


def crowd() -> Iterator[Figure | str]:
    with _filled(LARGE) as (running, site, sessions), tempfile.TemporaryDirectory() as folder:
        plan, log = Path(folder) / "sessions.json", Path(folder) / "steps.jsonl"
        plan.write_text(json.dumps(sessions))
        locust = [sys.executable, "-m", "locust", "--headless", "--only-summary", "--stop-timeout=30"]
        options = [f"--users={ANNOTATORS}", "--spawn-rate=7", f"--run-time={_CROWD_SECONDS}s"]
        files = [f"--locustfile={Path(__file__).with_name('locustfile.py')}", f"--sessions={plan}"]
        done = subprocess.run(
            [*locust, *options, *files, f"--steps={log}", f"--host={site.desk}"], check=False
        )
        steps = [json.loads(line) for line in log.read_text().splitlines()]
        stored = set(step(running, "benchmarks.shared.steps:tokens", site.id))
        paired = set(step(running, "benchmarks.scale.steps:drawn_for_a_second_review", site.id))
    given, times = Counter(each["given"] for each in steps), [each["ms"] for each in steps]
    yield Figure("Locust's exit code, which a failed request sets", done.returncode, at_most=0)
    yield Figure(f"Submit and next, median of {len(steps)}", median(times), "ms")
    yield Figure(
        f"Submit and next, {ANNOTATORS} annotators: p95", float(np.percentile(times, 95)), "ms", at_most=100
    )
    # The instance has been idle, so its encoders load during the first seconds.
    yield Figure("The same, of the later half", float(np.percentile(times[len(times) // 2 :], 95)), "ms")
    too_often = sum(count > (2 if record in paired else 1) for record, count in given.items())
    yield Figure("Records given out twice, but for a second review", too_often, at_most=0)
    yield Figure("Decisions lost", sum(each["token"] not in stored for each in steps), at_most=0)


@contextmanager
def _filled(records: int) -> Iterator[tuple[Any, Site, list[dict[str, str]]]]:
    """Each size has a database of its own."""
    with instance(home=keyed(f"scale-{records}", "benchmarks.scale.steps", ANNOTATORS)) as running:
        project, lead, annotators = step(running, "benchmarks.scale.steps:filled", records, ANNOTATORS)
        site = Site(running.url.rstrip("/"), project, {}, lead)
        # The encoder takes a core while it loads, and so does counting the results of new data.
        any(psutil.cpu_percent(2) < 15 for _ in range(300))
        yield running, site, annotators


def _step_medians(*sites: Site) -> list[float]:
    """The projects take turns, so that a busy moment of the machine slows them alike."""
    desks = [Endpoints(site) for site in sites]
    states = [desk.post("show", {}) for desk in desks]
    times: list[list[float]] = [[] for _ in desks]
    for _ in range(_STEPS):
        for number, desk in enumerate(desks):
            started = time.perf_counter()
            states[number] = desk.post("decide", {}, **accepted(states[number]))
            times[number].append((time.perf_counter() - started) * 1000)
    return [median(each) for each in times]


def _page_times(records: int) -> dict[str, float]:
    """One page of each kind that the lead's links lead to, and the searches. Each is a median of several."""
    times: dict[str, float] = {}
    with _filled(records) as (running, site, _), httpx.Client(cookies=site.cookies, timeout=60) as client:

        def timed(address: str) -> float:
            loads = (client.get(address).raise_for_status() for _ in range(_LOADS))
            return median(each.elapsed.total_seconds() * 1000 for each in loads)

        step(running, "benchmarks.scale.steps:report", site.id)
        waiting, seen = [f"{site.url}/projects/{site.id}/", f"{site.url}/"], set()
        while waiting:
            address = waiting.pop(0).partition("#")[0]
            kind = site.kind_of(address)
            if not address.startswith(site.url) or kind in seen or kind.startswith("/static/"):
                continue
            seen.add(kind)
            page = client.get(address)
            if page.is_success and "text/html" in page.headers["content-type"]:
                times[kind] = timed(address)
                links = re.findall(r'(?:href|hx-get)="([^"]+)"', page.text)
                waiting += [urljoin(address, html.unescape(link)) for link in links]
        for name, path in step(running, "benchmarks.scale.steps:searches", site.id).items():
            times[name] = timed(site.url + path)
    return times
