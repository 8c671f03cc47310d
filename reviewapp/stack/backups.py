"""One tar file with the database and every stored file, and the way back from it."""

import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection

from reviewapp.stack import dumping
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.new_files import new_private_file

_DATABASE, _FILES, _END = "database.dump", "files", "end"


def write(home: Home, path: Path) -> int:
    """Returns the number of files. The database comes first: a file is stored before any row names it."""
    count = 0
    with new_private_file(path) as whole, tarfile.open(fileobj=whole, mode="w") as archive:
        with tempfile.TemporaryFile(dir=path.parent) as dump:
            dumping.dump(home, dump)
            _add(archive, _DATABASE, dump)
        for name in _stored():
            # A finished upload's file, for one, goes at any moment.
            with suppress(FileNotFoundError), default_storage.open(name) as file:
                _add(archive, f"{_FILES}/{name}", file)
                count += 1
        # A tar file that is cut between two members looks whole.
        archive.addfile(tarfile.TarInfo(_END))
    return count


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size = file.seek(0, os.SEEK_END)
    file.seek(0)
    archive.addfile(member, file)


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
        # Without this note, files that equal the backup's belong to the instance that it was made of.
        unfinished = home.path / "unfinished-restore"
        for name in filter(default_storage.exists, named):
            if not (unfinished.exists() and _is_start_of(name, _opened(archive, named[name]))):
                raise StackError(
                    f"{home.files} has a {name} already, and a restore overwrites nothing. "
                    "Restore into a new HOLDBACK_HOME, or empty that folder."
                )
        unfinished.touch()
        with ExitStack() as undo, tempfile.TemporaryFile(dir=home.path) as copy:
            for name, member in named.items():
                default_storage.delete(name)
                undo.callback(default_storage.delete, name)
                default_storage.save(name, File(_opened(archive, member)))
            shutil.copyfileobj(_opened(archive, dump), copy)
            copy.seek(0)
            dumping.load(home, copy)
            undo.pop_all()
        unfinished.unlink()
    return len(files)


def _is_start_of(name: str, backed_up: IO[bytes]) -> bool:
    """A restore that was killed has left the backup's own files, one of them perhaps only in part."""
    with default_storage.open(name) as present:
        return all(backed_up.read(len(chunk)) == chunk for chunk in present.chunks())


def _opened(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    if (file := archive.extractfile(member)) is None:
        raise StackError(f"The backup's {member.name} is not a file.")
    return file


def _stored(folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (str(PurePosixPath(folder, name)) for name in files)
        for name in folders:
            yield from _stored(str(PurePosixPath(folder, name)))
