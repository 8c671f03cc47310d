"""Requests that manage the models at OLLAMA_HOST. They go past any proxy, as a run's calls do."""

import httpx
import ollama
from django.conf import settings
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from pipeline.llm.server import without_proxy
from reviewapp.stack import terminal

SERVER_ERRORS = (ollama.ResponseError, httpx.HTTPError, ConnectionError)


def connect(timeout: float | None = None) -> ollama.Client:
    return ollama.Client(settings.OLLAMA_HOST, timeout=timeout, **without_proxy())


def server_version() -> str:
    response = httpx.get(f"{settings.OLLAMA_HOST}/api/version", timeout=10, **without_proxy())
    return str(response.raise_for_status().json()["version"])


def pull(client: ollama.Client, name: str) -> None:
    terminal.say(f"Pulling {name}...")
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    with Progress(*columns, console=terminal.console) as bars:
        bar = bars.add_task(name, total=None)
        layers: dict[str, tuple[int, int]] = {}
        for report in client.pull(name, stream=True):
            if report.digest and report.total:
                layers[report.digest] = (report.completed or 0, report.total)
                done, total = map(sum, zip(*layers.values(), strict=True))
                bars.update(bar, completed=done, total=total)
