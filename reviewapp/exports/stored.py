"""A snapshot's files in Django's storage."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from reviewapp import storage
from reviewapp.exports.models import Export

_CHUNK = 1 << 20


@contextmanager
def new_folder(export: Export) -> Iterator[Path]:
    """The folder to write in. It stays only if the block names it in the row's `stored_in`."""
    if export.attempts > 1:
        remove_leftovers()  # An attempt that was killed may have taken the room that this one needs.
    name = folder_of(export.pk, export.lease)
    path = Path(default_storage.path(name))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.mkdir(mode=0o700)
        yield path
    except BaseException:
        if not Export.objects.filter(stored_in=name).exists():
            for file in path.glob("*"):
                # A writer that failed may still hold it open, and removing it would then free no room.
                os.truncate(file, 0)
            storage.remove(name)
        raise


def folder_of(export_id: int, lease: object) -> str:
    # A worker that has lost its lease may still be writing, so each attempt has a folder of its own.
    return f"exports/{export_id}-{lease}"


def delete(export_id: int) -> None:
    """The folders of all its attempts."""
    for path in Path(default_storage.path("")).glob(folder_of(export_id, "*")):
        storage.remove(f"exports/{path.name}")


def remove_leftovers() -> None:
    def wanted() -> set[str]:
        rows = Export.objects.values_list("state", "stored_in", "pk", "lease")
        return {
            folder_of(pk, lease) if state == Export.State.RUNNING else name for state, name, pk, lease in rows
        }

    storage.remove_leftovers("exports/*", wanted)


def exists(export: Export, name: str) -> bool:
    return default_storage.exists(f"{export.stored_in}/{name}")


def chunks(export: Export, name: str) -> Iterator[bytes]:
    with default_storage.open(f"{export.stored_in}/{name}") as file:
        yield from file.chunks(_CHUNK)


def archive(export: Export) -> Iterator[bytes]:
    """A ZIP of every file, made as it is sent, and the same each time."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as zipped:
        for file in export.files:
            member = zipfile.ZipInfo(f"{export.slug}/{file['name']}", export.created_at.timetuple()[:6])
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, file["bytes"]
            member.external_attr = 0o644 << 16
            with zipped.open(member, "w") as target:
                for chunk in chunks(export, file["name"]):
                    target.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)
