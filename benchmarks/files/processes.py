"""A private Postgres, and steps that run on it in processes of their own, so that memory can be watched."""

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

from benchmarks.paths import CHECKOUT
from reviewapp.stack import addresses, control, postgres
from reviewapp.stack.home import Home, let_others_through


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


def step(environment: Mapping[str, str], module: str, *arguments: object) -> Any:
    """What the `main` of a module printed, with the most memory that its process was seen to hold."""
    code = f"import django; django.setup(); from {module} import main; main()"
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
