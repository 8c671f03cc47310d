from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from reviewapp.stack import provisioning


class Command(BaseCommand):
    help = "Give the model server the default language models, or the named ones."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="MODEL", help="a starter, or one of Ollama's library")

    def handle(self, *args: Any, **options: Any) -> None:
        names = options["names"] or provisioning.defaults()
        provisioning.provide(names)
        self.stdout.write(f"Ready: {', '.join(names)}" if names else "No default model is set.")
