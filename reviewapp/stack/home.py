"""HOLDBACK_HOME: the folder that holds everything of one instance."""

import json
import os
import secrets
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import platformdirs

from reviewapp.stack.errors import StackError


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> Self:
        if chosen := os.environ.get("HOLDBACK_HOME"):
            return cls(Path(chosen).expanduser().resolve())
        # Under root, Postgres runs as another user, who cannot enter root's own folders.
        return cls(
            Path("/var/lib/holdback") if os.geteuid() == 0 else platformdirs.user_data_path("holdback")
        )

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def run(self) -> Path:
        """What is true only while the stack is up."""
        return self.path / "run"

    @property
    def published(self) -> Path:
        """The environment variables through which other commands find the running stack."""
        return self.run / "environment.json"

    @property
    def programs(self) -> Path:
        shared = os.environ.get("HOLDBACK_PROGRAMS")
        return Path(shared).expanduser().resolve() if shared else self.path / "programs"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    def log(self, service: str) -> Path:
        return self.logs / f"{service}.log"

    def check_access(self) -> None:
        """Even root is refused another user's instance: it would leave files that its owner cannot read."""
        if self.run.exists() and self.run.stat().st_uid != os.geteuid():
            raise StackError(f"The instance in {self.path} belongs to the user {self.run.owner()}.")

    def create(self) -> None:
        self.check_access()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            for name in ("files", "logs", "run", "secrets"):
                (self.path / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StackError(
                f"Cannot keep state in {self.path}: {error.strerror}. Set HOLDBACK_HOME to another folder."
            ) from error

    def known_secret(self, name: str) -> str:
        return str(read_json(self.path / "secrets" / name) or "")

    def secret(self, name: str, *, entropy_bytes: int = 32) -> str:
        """A secret that is generated on first use and then kept."""
        if not self.known_secret(name):
            write_json(self.path / "secrets" / name, secrets.token_hex(entropy_bytes))
        return self.known_secret(name)


def let_others_through(folder: Path) -> None:
    folder.chmod(stat.S_IMODE(folder.stat().st_mode) | stat.S_IXGRP | stat.S_IXOTH)


def read_json(path: Path) -> Any:
    """None if the file is not there, or belongs to another user's instance."""
    try:
        return json.loads(path.read_text())
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def write_json(path: Path, value: object) -> None:
    write_private(path, json.dumps(value))


def write_private(path: Path, text: str) -> None:
    """Writes a file that only its owner can read, and that is never seen half written."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
