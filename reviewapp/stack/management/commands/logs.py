import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home


class Command(BaseCommand):
    help = "Show the end of the services' logs."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("services", nargs="*", metavar="SERVICE", help="default: all of them")
        parser.add_argument("-n", "--lines", type=int, default=30, help="lines of each log (default: 30)")
        parser.add_argument("-f", "--follow", action="store_true", help="go on printing new lines")

    def handle(self, *args: Any, **options: Any) -> None:
        home = Home(settings.HOLDBACK_HOME)
        home.check_access()
        logs = {path.stem: path for path in sorted(home.logs.glob("*.log"))}
        if not logs:
            raise StackError(f"Nothing has run under {home.path} yet.")
        if unknown := [name for name in options["services"] if name not in logs]:
            raise StackError(f"There is no log of {unknown[0]}. There are logs of: {', '.join(logs)}.")
        paths = [str(logs[name]) for name in options["services"] or logs]
        sys.stdout.flush()
        os.execvp(
            "tail", ["tail", "-n", str(options["lines"]), *(["-F"] if options["follow"] else []), *paths]
        )
