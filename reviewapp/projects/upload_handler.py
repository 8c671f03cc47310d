"""Where a large upload waits while its request lasts. settings.FILE_UPLOAD_HANDLERS names the handler."""

from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class _Received(UploadedFile[bytes]):
    fault: OSError | None = None
    """Why it could not be received whole."""

    def chunks(self, chunk_size: int | None = None) -> Iterator[bytes]:
        if self.fault:
            raise self.fault
        return super().chunks(chunk_size)


class UnnamedFileUploadHandler(FileUploadHandler):
    """Unlike Django's own, its temporary file has no name, and so goes with a process that is killed.

    A fault such as a full disk is raised only when the file is stored. By then the whole request has been
    read, so the browser shows the answer instead of a broken connection.
    """

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = _Received(TemporaryFile(), self.file_name, self.content_type)  # noqa: SIM115

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if self.file.fault:
            return
        try:
            self.file.write(raw_data)
            self.file.flush()
        except OSError as error:
            self.file.fault = error
            with suppress(OSError):
                self.file.close()

    def file_complete(self, file_size: int) -> UploadedFile[bytes]:
        self.file.size = file_size
        if not self.file.fault:
            self.file.seek(0)
        return self.file
