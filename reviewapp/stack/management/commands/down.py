from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from reviewapp.stack import control
from reviewapp.stack.board import Board
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home


class Command(BaseCommand):
    help = "Stop Holdback and its embedded services. All data is kept."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("service", nargs="?", help="stop only this one, until the next `holdback up`")

    def handle(self, *args: Any, **options: Any) -> None:
        home = Home(settings.HOLDBACK_HOME)
        home.check_access()
        board, service = Board(home), options["service"]
        if not service:
            stopped = control.stop(home)
            self.stdout.write(
                "Holdback has stopped." if stopped else f"Nothing is running under {home.path}."
            )
        elif board.supervisor() and service in board.wanted():
            control.pause(home, service)
            self.stdout.write(f"{service} has stopped. `holdback up` starts it again.")
        else:
            raise StackError(f"No service called {service} is running. `holdback status` lists them.")
