"""A snapshot's files in Django's storage."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from reviewapp.exports.models import Export

_CHUNK = 1 << 20


class _Scratch(File[bytes]):
    """A file that storage may move into place, as it does with a large upload, instead of copying it."""

    def temporary_file_path(self) -> str | None:
        return self.name


def save(folder: str, paths: Iterable[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            default_storage.save(f"{folder}/{path.name}", _Scratch(file))


def folder_of(export_id: int, attempt: object = "") -> str:
    """Without an attempt, what the folders of all of them start with."""
    return f"exports/{export_id}-{attempt}"


def delete(start: str) -> None:
    """Every folder that starts so. A worker that was killed leaves one that no row names."""
    with suppress(FileNotFoundError):
        for folder in (f"exports/{name}" for name in default_storage.listdir("exports")[0]):
            if folder.startswith(start):
                for name in default_storage.listdir(folder)[1]:
                    default_storage.delete(f"{folder}/{name}")
                default_storage.delete(folder)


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
