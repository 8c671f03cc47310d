"""Exporting the correction set: the time for 100,000 corrections, and the memory at ten times that.

Each correction is as heavy as the desk makes one: a record with a menu of 20 lines and every verdict,
and a decision with the menu that was shown. The export is a process of its own, on a private Postgres.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.figures import CHECKOUT, Figure
from reviewapp.stack import addresses, control, postgres
from reviewapp.stack.home import Home, let_others_through

CORRECTIONS = 100_000


def measure(corrections: int = CORRECTIONS, times: int = 10) -> Iterator[Figure]:
    with private_database() as environment:
        step(environment, "fill", corrections)
        small = step(environment, "export")
        yield Figure(f"Export of {corrections:,} corrections", small["seconds"], "s", at_most=30)
        yield Figure("Corrections in the file", small["written"], at_least=corrections, at_most=corrections)
        yield Figure("Size of the file", small["bytes"] / 1e6, "MB")
        yield Figure("Peak memory of the exporting process", small["memory"] / 1e6, "MB")
        many = corrections * times
        step(environment, "fill", many)
        large = step(environment, "export")
        yield Figure(f"Export of {many:,} corrections", large["seconds"], "s")
        yield Figure("Corrections in the larger file", large["written"], at_least=many, at_most=many)
        growth = large["memory"] / small["memory"]
        yield Figure(f"Peak memory at {many:,}, over that at {corrections:,}", growth, "times", at_most=1.2)


@contextmanager
def private_database() -> Iterator[Mapping[str, str]]:
    """The environment of an instance that has a database and nothing else."""
    with tempfile.TemporaryDirectory(prefix="holdback-benchmark-") as scratch:
        let_others_through(Path(scratch))
        home = Home(Path(scratch).resolve() / "home")
        with control.supervised(home):
            url = postgres.url(home, *addresses.free_ports(1))
            postgres.start(home, url, durable=False)
            yield os.environ | {
                "HOLDBACK_HOME": str(home.path),
                "DATABASE_URL": url,
                "DJANGO_SETTINGS_MODULE": "reviewapp.settings",
            }


def step(environment: Mapping[str, str], *arguments: object) -> Any:
    """What a step of `export_steps` printed, with the most memory that its process was seen to hold."""
    code = "import django; django.setup(); from benchmarks.export_steps import main; main()"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    with psutil.Popen(command, env=environment, cwd=CHECKOUT, stdout=subprocess.PIPE) as process:
        memory = 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                memory = max(memory, process.memory_info().rss)
            time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return json.loads(process.communicate()[0]) | {"memory": memory}
