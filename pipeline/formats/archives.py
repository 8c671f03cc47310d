"""ZIP, gzip and tar: the files inside, none of which is ever written out under its own name."""

import gzip
import io
import lzma
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from pipeline.formats import limits
from pipeline.formats.files import File
from pipeline.formats.report import FormatError
from pipeline.formats.source import PreviewLimitReached, Source

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_CHUNK_BYTES = 1024**2
_ENCRYPTED, _UTF_8_NAME = 0x1, 0x800


class ArchiveError(FormatError):
    """Unlike one unreadable file among many, this ends the whole import."""


@dataclass(slots=True)
class UnpackLimit:
    """What an upload may unpack to, over all of its archives and those inside them."""

    packed: int
    unpacked: int = 0
    files: int = 0

    def spend(self, name: str, size: int, files: int = 0) -> None:
        self.unpacked += size
        self.files += files
        if self.unpacked > limits.UNPACKED_BYTES:
            limit = f"{limits.UNPACKED_BYTES // 1024**3} GiB. Split it into smaller files"
        elif self.unpacked > max(limits.FREELY_UNPACKED_BYTES, limits.PACKING_RATIO * self.packed):
            limit = f"{limits.PACKING_RATIO} times its size. If it is sound, upload it unpacked"
        elif self.files > limits.ARCHIVED_FILES:
            limit = f"{limits.ARCHIVED_FILES:,} files. Split it, or use a table"
        else:
            return
        raise ArchiveError(f"{name} unpacks to more than the limit of {limit}.")


def is_zip(source: Source) -> bool:
    return source.sample.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_gzip(source: Source) -> bool:
    return source.sample.startswith(b"\x1f\x8b")


def is_tar(source: Source) -> bool:
    return source.sample[257:265] in (b"ustar\x0000", b"ustar  \x00")


def names_in_zip(source: Source) -> list[str]:
    """For a format to know its files by. Empty for anything but a ZIP."""
    if not is_zip(source):
        return []
    with zipfile.ZipFile(source.file) as archive:
        return archive.namelist()


@contextmanager
def unpacked(source: Source, allowance: UnpackLimit) -> Iterator[tuple[Source, list[File]]]:
    """An archive's files, counted against the allowance before any is read, and the archive on disk."""
    try:
        if is_gzip(source):
            yield source, [_gunzipped(source, allowance)]
            return
        with _on_disk(source, allowance) as whole, (_zipped if is_zip(source) else _tarred)(whole) as files:
            allowance.spend(source.name, sum(file.size for file in files), len(files))
            yield whole, files
    except _DAMAGE:
        raise ArchiveError(
            f"{source.name} is an archive that is damaged or cut short. Pack or download it again."
        ) from None


def _gunzipped(source: Source, allowance: UnpackLimit) -> File:
    def opened() -> BinaryIO:
        source.file.seek(0)
        return cast(BinaryIO, gzip.GzipFile(fileobj=source.file, mode="rb"))

    # gzip states no size that can be trusted. Measuring is far quicker than reading documents.
    size = 0
    with opened() as stream:
        while not source.glance and (chunk := stream.read(_CHUNK_BYTES)):
            size += len(chunk)
            allowance.spend(source.name, len(chunk))
    return File(re.sub(r"(?i)\.(gz|gzip)$", "", source.name), size, opened)


@contextmanager
def _on_disk(source: Source, allowance: UnpackLimit) -> Iterator[Source]:
    """Inside another archive, every step backwards would unpack that one again from its start."""
    source.file.seek(0)
    if not isinstance(source.file, zipfile.ZipExtFile | gzip.GzipFile):
        yield source
        return
    own = UnpackLimit(allowance.packed)
    with TemporaryFile() as copy:
        while chunk := source.file.read(_CHUNK_BYTES):
            own.spend(source.name, copy.write(chunk))
            if source.glance and own.unpacked > limits.PREVIEWED_BYTES:
                raise PreviewLimitReached
        yield replace(source, file=copy)


@contextmanager
def _zipped(source: Source) -> Iterator[list[File]]:
    try:
        archive = zipfile.ZipFile(source.file)
    except (ValueError, NotImplementedError, OSError):
        raise zipfile.BadZipFile from None

    def opened(entry: zipfile.ZipInfo) -> BinaryIO:
        try:
            return cast(BinaryIO, archive.open(entry))
        except NotImplementedError:
            raise ArchiveError(
                f"{source.name} is compressed in a way that cannot be read here. Zip it again with Deflate."
            ) from None
        except (ValueError, OSError):
            raise zipfile.BadZipFile from None

    with archive:
        entries = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
        if any(each.flag_bits & _ENCRYPTED for each in entries):
            raise ArchiveError(f"{source.name} is protected by a password. Zip it again without one.")
        # zipfile gives no more of an entry than the size that it states.
        yield [File(_name(each), each.file_size, partial(opened, each)) for each in entries]


@contextmanager
def _tarred(source: Source) -> Iterator[list[File]]:
    source.file.seek(0)
    with tarfile.open(fileobj=source.file, mode="r:") as archive:

        def opened(entry: tarfile.TarInfo) -> BinaryIO:
            return cast(io.BufferedReader, archive.extractfile(entry))

        yield [File(each.name, each.size, partial(opened, each)) for each in archive if each.isfile()]


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF_8_NAME:
        # A Mac writes UTF-8 without saying so, and with accents apart from their letters.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")
