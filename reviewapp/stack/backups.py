"""One tar file with the database and every stored file, and the way back from it."""

import os
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from psycopg import pq
from psycopg.conninfo import make_conninfo

from reviewapp.stack import postgres
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home

_DATABASE, _FILES, _END = "database.dump", "files", "end"


def write(home: Home, path: Path) -> int:
    """Returns the number of files. The database comes first: a file is stored before any row names it."""
    count = 0
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".holdback-") as folder:
        dump, whole = Path(folder, _DATABASE), Path(folder, "backup")
        _postgres(home, "pg_dump", "--format=custom", f"--file={dump}")
        whole.touch(mode=0o600)
        with tarfile.open(whole, "w") as archive:
            archive.add(dump, _DATABASE)
            dump.unlink()
            for name in _stored():
                # A finished upload's file, for one, goes at any moment.
                with suppress(FileNotFoundError), default_storage.open(name) as file:
                    member = tarfile.TarInfo(f"{_FILES}/{name}")
                    member.size = file.size
                    archive.addfile(member, file)
                    count += 1
            # A tar file that is cut between two members looks whole.
            archive.addfile(tarfile.TarInfo(_END))
        with whole.open("rb") as written:
            os.fsync(written.fileno())
        whole.rename(path)
    return count


def check(path: Path) -> None:
    try:
        with tarfile.open(path, "r:") as archive:
            names = archive.getnames()
    except tarfile.TarError:
        names = []
    if (names[:1], names[-1:]) != ([_DATABASE], [_END]):
        raise StackError(f"{path} is not a whole file from `holdback backup`.")


def restore(home: Home, path: Path) -> int:
    """The database comes last and in one transaction, so one that fails leaves nothing behind."""
    if connection.introspection.table_names():
        raise StackError(
            "This instance has a database already, and a restore overwrites nothing. "
            "Restore into a new HOLDBACK_HOME, or set DATABASE_URL to an empty database."
        )
    with tarfile.open(path, "r:") as archive:
        dump, *files, _ = archive.getmembers()
        named = {member.name.removeprefix(f"{_FILES}/"): member for member in files}
        if taken := next(filter(default_storage.exists, named), None):
            raise StackError(
                f"{home.files} has a {taken} already, and a restore overwrites nothing. "
                "Restore into a new HOLDBACK_HOME, or empty that folder."
            )
        options = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
        with ExitStack() as undo, tempfile.TemporaryDirectory(dir=home.path) as folder:
            for name, member in named.items():
                undo.callback(default_storage.delete, name)
                default_storage.save(name, File(archive.extractfile(member)))
            archive.makefile(dump, str(Path(folder, _DATABASE)))
            _postgres(home, "pg_restore", *options, str(Path(folder, _DATABASE)))
            undo.pop_all()
    return len(files)


def _stored(folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (str(PurePosixPath(folder, name)) for name in files)
        for name in folders:
            yield from _stored(str(PurePosixPath(folder, name)))


def _postgres(home: Home, program: str, *options: str) -> None:
    of_libpq = {each.keyword.decode() for each in pq.Conninfo.get_defaults()}
    given = {
        name: str(value) for name, value in connection.get_connection_params().items() if name in of_libpq
    }
    # Every user of the machine can read a command line.
    environment = os.environ | ({"PGPASSWORD": given.pop("password")} if "password" in given else {})
    command = [str(postgres.installed(home) / program), f"--dbname={make_conninfo(**given)}", *options]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise StackError(done.stderr.strip().partition("\n")[0] or f"{program} was stopped.")
