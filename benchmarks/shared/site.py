"""An instance to measure, and two ways into it: its endpoints, and Chromium."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks import kept
from benchmarks.paths import CHECKOUT
from reviewapp.stack.board import Board
from reviewapp.stack.home import Home
from tests.instance import Instance


@contextmanager
def instance(reader: str = "", judge: str = "", home: str = "", **variables: str) -> Iterator[Any]:
    """A home with a name, which comes from `keyed`, is kept between runs."""
    make: Any = Instance
    running = make(reader=reader, judge=judge, PYTHONPATH=str(CHECKOUT), **variables)
    if home:
        running.home = Home(kept.root() / home)
        running.board = Board(running.home)
        running.environment["HOLDBACK_HOME"] = str(running.home.path)
    with running:
        yield running


def step(running: Any, name: str, *arguments: object) -> Any:
    """Call a function, named as `module:function`, inside the instance."""
    values = [str(each) if isinstance(each, Path) else each for each in arguments]
    call = f"pkgutil.resolve_name({name!r})(*{values!r})"
    return json.loads(running.python(f"import json, pkgutil; print(json.dumps({call}))", timeout=2700))


@dataclass(frozen=True)
class Site:
    """A project of the running instance, with a session of its lead."""

    url: str
    id: int
    documents: dict[str, int]
    cookies: dict[str, str]

    @property
    def desk(self) -> str:
        return f"{self.url}/projects/{self.id}/review/"

    def kind_of(self, address: str) -> str:
        return re.sub(r"[^/]*\d[^/]*", "N", address.removeprefix(self.url).partition("?")[0])

    @contextmanager
    def browser(self) -> Iterator[Page]:
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-gpu"]
            )
            context = chromium.new_context(viewport={"width": 1366, "height": 768})
            context.add_cookies([{"name": k, "value": v, "url": self.url} for k, v in self.cookies.items()])
            yield context.new_page()
            chromium.close()


class Endpoints:
    """The calls that the desk's own scripts make."""

    def __init__(self, site: Site) -> None:
        self._client = httpx.Client(base_url=site.desk, cookies=site.cookies, trust_env=False, timeout=60)
        [csrf] = self._client.get("").raise_for_status().cookies.values()
        self._client.headers["X-CSRFToken"] = csrf
        self._tab = str(uuid4())

    def post(self, name: str, view: dict[str, Any], **body: Any) -> Any:
        sent = {"view": {"tab": self._tab, **view}, "token": str(uuid4()), **body}
        return self._client.post(f"bench/{name}", json=sent).raise_for_status().json()["state"]

    def search(self, query: str) -> Any:
        return self._client.get("bench/search", params={"q": query}).raise_for_status().json()

    def wait_for_encoder(self) -> None:
        """It takes a core while it loads, in an instance's first seconds."""
        warm_by = time.monotonic() + 60
        while "not available" in self.search("warm up")["html"] and time.monotonic() < warm_by:
            time.sleep(1)
