"""The desk and every page, over HTTP, with 100,000 records and with a million."""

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
ANNOTATORS = 20
_CROWD_SECONDS = 60
_STEPS = 200
_LOADS = 7


def one_annotator() -> Iterator[Figure | str]:
    with _filled(SMALL) as (_, site, _sessions):
        desk = Endpoints(site)
        state, times = desk.post("show", {}), []
        for _ in range(_STEPS):
            started = time.perf_counter()
            state = desk.post("decide", {}, **accepted(state))
            times.append((time.perf_counter() - started) * 1000)
    yield Figure("Submit and next, one annotator, 10,000 documents: median", median(times), "ms", at_most=25)


def pages() -> Iterator[Figure | str]:
    small, large = _page_times(SMALL), _page_times(LARGE)
    yield "| Page | 100,000 records, ms | 1,000,000 records, ms |\n|---|--:|--:|"
    yield from (f"| {kind} | {small[kind]:.0f} | {large[kind]:.0f} |" for kind in small if kind in large)
    ratios = [large[kind] / small[kind] for kind in small if kind in large]
    yield Figure(
        f"Slowest of {len(large)} kinds of page, at a million", max(large.values()), "ms", at_most=1000
    )
    yield Figure("Largest ratio to the time at 100,000", max(ratios), at_most=1.5)
    yield Figure("Pages over 1.5", sum(each > 1.5 for each in ratios))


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
    given, times = Counter(each["given"] for each in steps), [each["ms"] for each in steps]
    yield Figure("Locust's exit code, which a failed request sets", done.returncode, at_most=0)
    yield Figure(f"Submit and next, median of {len(steps)}", median(times), "ms")
    yield Figure("Submit and next, p95", float(np.percentile(times, 95)), "ms", at_most=100)
    yield Figure("Records given out twice", sum(n > 1 for n in given.values()), at_most=0)
    yield Figure("Decisions lost", sum(each["token"] not in stored for each in steps), at_most=0)


@contextmanager
def _filled(records: int) -> Iterator[tuple[Any, Site, list[dict[str, str]]]]:
    """Each size has a database of its own."""
    with instance(home=keyed(f"scale-{records}", "benchmarks.scale.steps", ANNOTATORS)) as running:
        project, lead, annotators = step(running, "benchmarks.scale.steps:filled", records, ANNOTATORS)
        site = Site(running.url.rstrip("/"), project, {}, lead)
        # The encoder takes a core while it loads.
        any(psutil.cpu_percent(2) < 15 for _ in range(30))
        yield running, site, annotators


def _page_times(records: int) -> dict[str, float]:
    """One page of each kind that the lead's links lead to. Each time is the median of several loads."""
    times: dict[str, float] = {}
    with _filled(records) as (running, site, _), httpx.Client(cookies=site.cookies, timeout=60) as client:
        step(running, "benchmarks.scale.steps:report", site.id)
        waiting, seen = [f"{site.url}/"], set()
        while waiting:
            address = waiting.pop(0).partition("#")[0]
            kind = site.kind_of(address)
            if not address.startswith(site.url) or kind in seen or kind.startswith("/static/"):
                continue
            seen.add(kind)
            page = client.get(address)
            if page.is_success and "text/html" in page.headers["content-type"]:
                times[kind] = median(
                    client.get(address).elapsed.total_seconds() * 1000 for _ in range(_LOADS)
                )
                links = re.findall(r'(?:href|hx-get)="([^"]+)"', page.text)
                waiting += [urljoin(address, html.unescape(link)) for link in links]
    return times
