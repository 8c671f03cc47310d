"""Files that wait to be read: uploaded, on disk, or inside an archive."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pipeline.formats.report import FormatError


@dataclass(frozen=True, slots=True)
class File:
    name: str
    """With the folders that it is in, if any, joined by `/`."""
    size: int
    open: Callable[[], AbstractContextManager[BinaryIO]]


def held(file: BinaryIO, name: str) -> File:
    """A file that the caller has open, and will close."""
    if not file.seekable():
        raise FormatError(f"{name} is a pipe, and can be read only once. Save it to a file first.")
    return File(name, file.seek(0, io.SEEK_END), lambda: nullcontext(file))


def files_at(path: Path) -> list[File]:
    """A file; everything in a folder; or a brat `.ann` with its text. Raises `OSError`."""
    if path.is_dir():
        root, paths = path, sorted(each for each in path.rglob("*") if each.is_file())
    elif path.exists() and not path.is_file():
        raise FormatError(f"{path.name} is a pipe, and can be read only once. Save it to a file first.")
    else:
        text = path.with_suffix(".txt")
        root, paths = path.parent, [path, text] if path.suffix == ".ann" and text.is_file() else [path]
    if not paths:
        raise FormatError(f"The folder {path} is empty.")
    return [
        File(each.relative_to(root).as_posix(), each.stat().st_size, partial(_opened, each)) for each in paths
    ]


def _opened(path: Path) -> BinaryIO:
    return path.open("rb")
