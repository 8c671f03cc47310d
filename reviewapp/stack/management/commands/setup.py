from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from reviewapp.stack import database
from reviewapp.stack.home import Home


class Command(BaseCommand):
    help = "Bring an external database up to date, and print the first login."

    def handle(self, *args: Any, **options: Any) -> None:
        database.migrate()
        home = Home(settings.HOLDBACK_HOME)
        home.create()
        self.stdout.write(f"The database is ready.\n{database.first_login(home) or ''}")
