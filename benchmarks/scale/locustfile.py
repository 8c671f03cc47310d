"""For locust: an annotator who decides every two seconds, and makes the desk's other requests too."""

import json
import random
import time
from argparse import ArgumentParser
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from locust import HttpUser, events

from benchmarks.shared.accepting import accepted

_PACE = 2
_PULSE_AFTER = 0.3
_phases = random.Random(0)


def _options(parser: ArgumentParser) -> None:
    parser.add_argument("--sessions", help="a JSON list of each annotator's cookies")
    parser.add_argument("--steps", help="gets a JSON line for each acknowledged decision")


events.init_command_line_parser.add_listener(_options)


@cache
def _unused(sessions: str) -> Any:
    return json.loads(Path(sessions).read_text())


class Annotator(HttpUser):  # type: ignore[misc]
    def on_start(self) -> None:
        self.client.cookies.update(_unused(self.environment.parsed_options.sessions).pop())
        [self.client.headers["X-CSRFToken"]] = self.client.get(self.host).cookies.values()
        self.view = {"tab": str(uuid4())}
        self.state = self._post("show")["state"]
        # Locust starts its users in batches, and people do not keep in step with each other.
        time.sleep(_phases.uniform(0, _PACE))
        self.due = time.monotonic()

    def wait_time(self) -> float:
        self.due += _PACE
        return max(0, self.due - time.monotonic())

    def decide(self) -> None:
        token, started = str(uuid4()), time.perf_counter()
        self.state = self._post("decide", token=token, **accepted(self.state))["state"]
        step = {"token": token, "given": self.state["record"], "ms": (time.perf_counter() - started) * 1000}
        with Path(self.environment.parsed_options.steps).open("a") as log:
            print(json.dumps(step), file=log)
        self._post("peek", record=self.state["record"])
        time.sleep(_PULSE_AFTER)
        self._post("pulse", record=self.state["record"])

    tasks = [decide]

    def _post(self, name: str, **body: Any) -> Any:
        return self.client.post(f"{self.host}bench/{name}", json={"view": self.view, **body}).json()
