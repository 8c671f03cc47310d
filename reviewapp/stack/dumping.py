"""The database as a dump and back, with the embedded PostgreSQL's programs, whichever server has it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.db import connection
from psycopg import pq
from psycopg.conninfo import make_conninfo

from reviewapp.stack import postgres
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home

# pg_restore opens every script with it, and PostgreSQL 16 has no such setting.
_UNKNOWN_BEFORE_17 = b"SET transaction_timeout = 0;\n"


def dump(home: Home, file: IO[bytes]) -> None:
    database, environment = _connection()
    with _running(home, "pg_dump", database, "--format=custom", stdout=file, env=environment):
        pass


def load(home: Home, file: IO[bytes]) -> None:
    """The script has its own BEGIN and COMMIT, so one that is cut short at any point changes nothing."""
    database, environment = _connection()
    to_script = ("--file=-", "--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
    to_run = (database, "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")
    with (
        _running(home, "pg_restore", *to_script, stdin=file, stdout=subprocess.PIPE) as script,
        _running(home, "psql", *to_run, stdin=subprocess.PIPE, env=environment) as psql,
        # psql has stopped at an error, which is raised when it is left.
        suppress(BrokenPipeError),
    ):
        assert script.stdout
        assert psql.stdin
        with psql.stdin:
            for line in script.stdout:
                if line == _UNKNOWN_BEFORE_17:
                    break
                psql.stdin.write(line)
            shutil.copyfileobj(script.stdout, psql.stdin)


@contextmanager
def _running(home: Home, program: str, *arguments: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """On leaving, waits for the program, and raises StackError with its first words if it failed."""
    command = [str(postgres.installed(home) / program), *arguments]
    options.setdefault("stdout", subprocess.DEVNULL)
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stderr=errors, **options) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise StackError(errors.readline().decode(errors="replace").strip() or f"{program} was stopped.")


def _connection() -> tuple[str, dict[str, str]]:
    """The option that names the database, and an environment with its password."""
    of_libpq = {each.keyword.decode() for each in pq.Conninfo.get_defaults()}
    given = {
        name: str(value) for name, value in connection.get_connection_params().items() if name in of_libpq
    }
    # Every user of the machine can read a command line.
    environment = os.environ | ({"PGPASSWORD": given.pop("password")} if "password" in given else {})
    return f"--dbname={make_conninfo(**given)}", environment
