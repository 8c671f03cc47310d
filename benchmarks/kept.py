"""An instance that is kept between runs, so that a vocabulary is embedded once and a part can resume.

The product reuses the vectors, learners and model calls in its home, so each version of it has its own home.
Benchmarks share that home. Each gives its projects and files names from `keyed`, with its own code and data.
"""

import os
import pkgutil
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import django

from benchmarks.figures import Figure, Part
from benchmarks.keys import keyed
from benchmarks.paths import CHECKOUT

# A database or an encoder elsewhere would outlast a change of the code.
_EXTERNAL_SERVICES = ("DATABASE_URL", "REDIS_URL", "ENCODER_URL")


@cache
def root() -> Path:
    """The folder of all homes. It is read once, since `enter_home` changes the variable."""
    default = Path(tempfile.gettempdir()) / "holdback-benchmarks"
    return Path(os.environ.get("HOLDBACK_HOME") or default).expanduser().resolve()


def enter_home() -> Path:
    """The home of this version of the product, which this process and its children use from now on."""
    home = root() / keyed("instance")
    home.mkdir(parents=True, exist_ok=True)
    for name in _EXTERNAL_SERVICES:
        os.environ.pop(name, None)
    os.environ.setdefault("HOLDBACK_PROGRAMS", str(root() / "programs"))
    # Workers must run the code that was keyed, even if another checkout is the installed one.
    os.environ.update(HOLDBACK_HOME=str(home), PYTHONPATH=str(CHECKOUT))
    return home


def in_kept_instance(function: str, *, models: bool) -> Part:
    """A function named as `module:function`, which is imported once Django knows the instance."""

    def measure() -> Iterator[Figure | str]:
        enter_home()
        os.environ["DJANGO_SETTINGS_MODULE"] = "reviewapp.settings"
        django.setup()
        from reviewapp.errors import UserError
        from reviewapp.stack.database import first_login
        from reviewapp.stack.home import Home
        from reviewapp.stack.session import running_stack

        try:
            with running_stack(models=models):
                first_login(Home.locate())
                yield from pkgutil.resolve_name(function)()
        except UserError as error:
            sys.exit(str(error))

    return measure
