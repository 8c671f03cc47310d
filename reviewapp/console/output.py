"""The files that commands write for their user."""

from collections.abc import Iterable
from pathlib import Path

from reviewapp.errors import UserError


def write_whole(path: Path, text: Iterable[str], *, advice: str, encoding: str = "utf-8") -> None:
    """A file that cannot be finished is removed, since half of it would look like all of it."""
    try:
        file = path.open("w", encoding=encoding, newline="\n")
        try:
            with file:
                file.writelines(text)
        except BaseException:
            if path.is_file() and not path.is_symlink():  # Not /dev/stdout, say.
                path.unlink()
            raise
    except OSError as error:
        raise UserError(f"Could not write {path}: {error.strerror}. {advice}") from error
