"""Run reports: a real study three times cold, three ways of getting the code, and a very large report.

The instance is kept, in HOLDBACK_HOME or else under the temporary folder, so a part that was
interrupted goes on where it stopped. BENCHMARK_POSTS says how many of the demo's posts to use.
"""

import importlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import django

from benchmarks.figures import Figure, Part


def _part(name: str, *, models: bool) -> Part:
    def measure() -> Iterator[Figure | str]:
        os.environ.setdefault(
            "HOLDBACK_HOME", str(Path(tempfile.gettempdir()) / "holdback-benchmark-reports")
        )
        os.environ["DJANGO_SETTINGS_MODULE"] = "reviewapp.settings"
        django.setup()
        from reviewapp.errors import UserError
        from reviewapp.stack.database import first_login
        from reviewapp.stack.home import Home
        from reviewapp.stack.session import running_stack

        try:
            with running_stack(models=models):
                first_login(Home.locate())
                yield from importlib.import_module(f"benchmarks.reports_{name}").measure()
        except UserError as error:
            sys.exit(str(error))

    return measure


PARTS = {
    "study": _part("study", models=True),
    "ways": _part("ways", models=True),
    "large": _part("large", models=False),
}
