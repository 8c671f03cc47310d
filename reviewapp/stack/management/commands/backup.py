from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.db import connection
from django.template.defaultfilters import pluralize

from reviewapp.stack import backups, terminal
from reviewapp.stack.errors import StackError
from reviewapp.stack.session import running_database


class Command(BaseCommand):
    help = "Write the database, the exports and the learners to one file. People can go on working."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the new file, such as holdback.tar")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path.exists():
            raise StackError(f"{path} exists. Choose a new name.")
        with running_database() as home, terminal.step("Writing the backup"):
            if not connection.introspection.table_names():
                raise StackError(f"The instance in {home.path} has no data. Check HOLDBACK_HOME.")
            try:
                count = backups.write(home, path)
            except OSError as error:
                raise StackError(f"Could not write {path}: {error.strerror}.") from error
        self.stdout.write(f"Wrote the database and {count:,} file{pluralize(count)} to {path}.")
