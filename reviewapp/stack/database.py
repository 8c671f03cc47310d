"""Makes a database ready for use: its tables, and the first login."""

from dataclasses import dataclass

from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from reviewapp.stack import terminal
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home

_FIRST_USER = "admin"


@dataclass(frozen=True)
class Login:
    username: str
    password: str

    def __str__(self) -> str:
        return f"  Username  {self.username}\n  Password  {self.password}"


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    try:
        with terminal.step("Bringing the tables up to date"):
            call_command("migrate", verbosity=0, interactive=False)
    except DatabaseError as error:
        raise StackError(
            f"Could not bring the tables up to date: {str(error).splitlines()[0]}. "
            "Holdback needs a database that it owns, with the extensions vector and pg_trgm."
        ) from error


def first_login(home: Home) -> Login | None:
    """Makes the first administrator, if there is no user. None once the generated password is changed."""
    users = get_user_model().objects
    if not users.exists():
        users.create_superuser(_FIRST_USER, password=home.secret("admin-password", entropy_bytes=10))
    password = home.known_secret("admin-password")
    user = users.filter(username=_FIRST_USER, is_active=True).first()
    return Login(_FIRST_USER, password) if user and password and user.check_password(password) else None
