"""The `holdback` console script: Django's management commands, with the product's own in front."""

import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError

from reviewapp.errors import UserError
from reviewapp.stack.environment import Environment
from reviewapp.stack.home import Home

# The commands of a first session come first in the overview.
_FIRST = ["up", "status", "down", "code", "inspect", "score"]


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewapp.settings"
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (ImproperlyConfigured, OperationalError, UserError, OSError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"holdback: {_explain(error)}")


def _dispatch(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        print(f"holdback {version('holdback')}")
        return
    django.setup()
    if arguments in ([], ["-h"], ["--help"]):
        print(_overview())
    else:
        execute_from_command_line(["holdback", *arguments])


def _overview() -> str:
    own = {name: app for name, app in get_commands().items() if app.startswith("reviewapp.")}
    names = [name for name in _FIRST if name in own] + sorted(own.keys() - _FIRST)
    lines = [f"  {name:<12}{load_command_class(own[name], name).help.splitlines()[0]}" for name in names]
    return "\n".join(
        [
            "usage: holdback COMMAND [options]\n",
            *lines,
            "\n`holdback COMMAND --help` gives a command's options. `holdback help` adds Django's commands.",
        ]
    )


def _explain(error: Exception) -> str:
    if not isinstance(error, OperationalError):
        return str(error)
    home = Home.locate()
    if not Environment.of(home).text("DATABASE_URL"):
        return f"Nothing is running under {home.path}. Start it with `holdback up`, or set DATABASE_URL."
    return f"The database does not answer: {str(error).splitlines()[0]}. See `holdback status`."
