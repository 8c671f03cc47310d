"""How long a report on 100,000 records takes to make, and to open. The records are drawn at random."""

import time
from collections.abc import Iterator
from urllib.parse import urlencode

from django.test import Client
from django.urls import reverse

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.shared import drawn
from reviewapp.console import headless
from reviewapp.reports import measuring
from reviewapp.reports.views.report import SECTIONS

RECORDS = 100_000


def measure() -> Iterator[Figure | str]:
    user = headless.administrator()
    run = drawn.run_of(user, keyed("Benchmark: a large report", __name__), RECORDS)
    yield Figure("Records", run.records.count(), at_least=RECORDS)
    started = time.perf_counter()
    measuring.measured_now(run, afresh=True)
    yield Figure("Making the report, in the background", time.perf_counter() - started, "s")
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    place = [run.project_id, run.number]
    pages = {label: reverse(f"reports:{name}", args=place) for name, label in SECTIONS.items()}
    listing = reverse("reports:records", args=place)
    pages["JSON"] = reverse("reports:json", args=place)
    pages["Held records, last page"] = (
        f"{listing}?{urlencode({'where': 'record -met:corroborated', 'page': 10**6})}"
    )
    for label, address in pages.items():
        yield Figure(
            f"{label}, slowest of three", max(_seconds(client, address) for _ in range(3)), "s", at_most=1
        )


def _seconds(client: Client, address: str) -> float:
    started = time.perf_counter()
    if (status := client.get(address).status_code) != 200:
        raise RuntimeError(f"{address} answered {status}.")
    return time.perf_counter() - started
