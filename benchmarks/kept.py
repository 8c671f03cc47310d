"""An instance that is kept between runs, in HOLDBACK_HOME or else under the temporary folder.

A vocabulary is then embedded once, and a part that was interrupted goes on where it stopped.
"""

import importlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import django

from benchmarks.figures import Figure, Part


def home() -> Path:
    default = Path(tempfile.gettempdir()) / "holdback-benchmarks"
    return Path(os.environ.setdefault("HOLDBACK_HOME", str(default)))


def in_kept_instance(module: str, *, models: bool, function: str = "measure") -> Part:
    """A function of a module here, which is imported once Django knows the instance."""

    def measure() -> Iterator[Figure | str]:
        home()
        os.environ["DJANGO_SETTINGS_MODULE"] = "reviewapp.settings"
        django.setup()
        from reviewapp.errors import UserError
        from reviewapp.stack.database import first_login
        from reviewapp.stack.home import Home
        from reviewapp.stack.session import running_stack

        try:
            with running_stack(models=models):
                first_login(Home.locate())
                yield from getattr(importlib.import_module(f"benchmarks.{module}"), function)()
        except UserError as error:
            sys.exit(str(error))

    return measure
