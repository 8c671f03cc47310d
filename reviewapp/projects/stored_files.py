"""Carrying uploaded files from the web process to a worker, and their problems back, through storage."""

import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import Any, BinaryIO, TypedDict, cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import FileResponse, Http404

from pipeline.formats import FormatError, limits
from pipeline.formats import files as readable
from pipeline.formats.source import storable
from reviewapp import storage
from reviewapp.errors import UserError
from reviewapp.jobs.dispatch import job_models
from reviewapp.projects.models import Upload

# Held while an upload's files are stored and its row is not yet committed.
_STORING_LOCK = "hashtextextended('storing an upload', 0)"


class StoredFile(TypedDict):
    name: str
    size: int
    stored_as: str


@contextmanager
def storing(files: Sequence["File[Any]"]) -> Iterator[list[StoredFile]]:
    """Store the files, and open the transaction that saves their upload. If either fails, none stays."""
    if not files:
        raise UserError("Choose a file to upload.")
    if sum(file.size for file in files) > limits.FILE_BYTES:
        raise UserError(f"An upload can hold up to {limits.FILE_BYTES // 1024**3} GiB. Split it into parts.")
    stored = [
        StoredFile(
            name=storable(PurePath(file.name or "upload").name),
            size=file.size,
            stored_as=f"uploads/{uuid.uuid4().hex}",
        )
        for file in files
    ]
    try:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_xact_lock_shared({_STORING_LOCK})")
            for each, file in zip(stored, files, strict=True):
                default_storage.save(each["stored_as"], file)
            yield stored
    except BaseException as error:
        for each in stored:
            default_storage.delete(each["stored_as"])
        if storage.is_disk_full(error):
            raise UserError(storage.DISK_FULL) from error
        raise


def default_name(files: Sequence[StoredFile]) -> str:
    return PurePath(re.sub(r"(?i)\.gz$", "", files[0]["name"])).stem[:200] if len(files) == 1 else "Documents"


@contextmanager
def opened(file: StoredFile) -> Iterator[BinaryIO]:
    if not default_storage.exists(file["stored_as"]):
        raise FormatError(f"{file['name']} is no longer in the server's file storage. Upload it again.")
    with default_storage.open(file["stored_as"]) as stored:
        yield cast(BinaryIO, stored.file)


class UploadStreams:
    """Opens an upload's files for the formats to read, and reports how much has been read."""

    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._streams: dict[str, BinaryIO] = {}
        self._ended: dict[str, int] = {}
        self.files = [readable.File(f["name"], f["size"], partial(self._opened, f)) for f in upload.files]

    @contextmanager
    def _opened(self, file: StoredFile) -> Iterator[BinaryIO]:
        key = file["stored_as"]
        self._ended.pop(key, None)
        with opened(file) as self._streams[key]:
            try:
                yield self._streams[key]
            finally:
                del self._streams[key]
                self._ended[key] = file["size"]

    def publish(self, share: int = 95) -> None:
        """Set the job's progress, of which reading is this many hundredths."""
        done = sum(self._ended.values()) + sum(stream.tell() for stream in self._streams.values())
        self._upload.progress = share * done // max(1, sum(file.size for file in self.files))
        self._upload.total = 100


def problems(upload: Upload) -> FileResponse:
    file = upload.problems_file
    if not (file.name and file.storage.exists(file.name)):
        raise Http404
    return FileResponse(file.open(), as_attachment=True, filename=f"problems-{upload.pk}.csv")


def discard(upload: Upload) -> None:
    def delete() -> None:
        for file in upload.files:
            default_storage.delete(file["stored_as"])

    transaction.on_commit(delete, robust=True)


def discard_problems(upload: Upload) -> None:
    """They may quote a document. Their count stays."""
    if name := upload.problems_file.name:
        transaction.on_commit(partial(default_storage.delete, name), robust=True)
        upload.problems_file, upload.report_data["problems"] = "", []
        upload.save(update_fields=["problems_file", "report_data"])


def remove_leftovers() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_xact_lock({_STORING_LOCK})")
        if cursor.fetchone()[0]:
            storage.remove_leftovers("uploads/*", _files_to_import)
    storage.remove_leftovers("imports/*", _problems_files)


def _uploads() -> list[QuerySet[Upload]]:
    return [model._default_manager.all() for model in job_models() if issubclass(model, Upload)]


def _files_to_import() -> set[str]:
    ended = [Upload.State.DONE, Upload.State.FAILED]
    return {
        file["stored_as"]
        for uploads in _uploads()
        for files in uploads.exclude(state__in=ended).values_list("files", flat=True)
        for file in files
    }


def _problems_files() -> set[str]:
    rows = [row for uploads in _uploads() for row in uploads.values_list("state", "problems_file")]
    if any(state == Upload.State.RUNNING for state, _ in rows):
        # Any of them may be the one that this import is about to name.
        return {f"imports/{name}" for name in default_storage.listdir("imports")[1]}
    return {name for _, name in rows}
