"""Writing a file so that a kill leaves no hidden copy of its text."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

_OWNER_ONLY = 0o600


@contextmanager
def new_private_file(path: Path) -> Iterator[IO[bytes]]:
    """The file gets its name only when it is whole. Where a file cannot be without one, as on macOS and
    network file systems, it is written in its place."""
    with ExitStack() as undo:
        nameless = _nameless_file(path.parent)
        if nameless is None:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _OWNER_ONLY)
            undo.callback(path.unlink)
        else:
            descriptor = nameless
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if nameless is not None:
                # Without some `src_dir_fd`, Python would link to /proc's entry instead of following it.
                os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
        undo.pop_all()


def _nameless_file(folder: Path) -> int | None:
    try:
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, _OWNER_ONLY)
    except (AttributeError, OSError):
        return None
