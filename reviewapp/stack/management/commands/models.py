from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from reviewapp.stack import control, provisioning
from reviewapp.stack.home import Home


class Command(BaseCommand):
    help = "Give the model server the default language models, or the named ones."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="MODEL", help="a starter, or one of Ollama's library")

    def handle(self, *args: Any, **options: Any) -> None:
        names = options["names"] or provisioning.defaults()
        home = Home(settings.HOLDBACK_HOME)
        home.create()
        with control.exclusively(home, "models"):
            provisioning.provide(names)
        self.stdout.write(f"Ready: {', '.join(names)}" if names else "No default model is set.")
