from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.template.defaultfilters import pluralize

from reviewapp.stack import backups, database, terminal
from reviewapp.stack.errors import StackError
from reviewapp.stack.session import running_database


class Command(BaseCommand):
    help = "Fill an empty instance from a backup of this release or an earlier one."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file from `holdback backup`")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            backups.check(path)
            with running_database() as home:
                with terminal.step("Restoring"):
                    count = backups.restore(home, path)
                database.migrate()
        except OSError as error:
            raise StackError(f"Could not restore {path}: {error.strerror}.") from error
        self.stdout.write(
            f"Restored the database and {count:,} file{pluralize(count)}. `holdback up` serves them."
        )
