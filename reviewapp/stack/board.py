"""The files through which commands and the supervisor talk.

A command writes down the services that it wants. The supervisor keeps those running, and writes down what
it started. Both notes outlive a killed supervisor, so the next command can end what it left behind.
"""

import fcntl
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from reviewapp.stack.home import Home, read_json, write_json
from reviewapp.stack.processes import Group, Service


@dataclass(frozen=True)
class Started:
    service: Service
    group: Group
    # How many times in a row it has exited soon after starting.
    failures: int = 0


@dataclass(frozen=True)
class Board:
    home: Home

    def wanted(self) -> dict[str, Service]:
        notes = (read_json(path) for path in sorted(self.home.run.glob("*.wanted")))
        return {note["name"]: Service(**note) for note in notes if note}

    def want(self, service: Service) -> None:
        write_json(self.home.run / f"{service.name}.wanted", asdict(service))

    def paused(self) -> set[str]:
        return {path.stem for path in self.home.run.glob("*.paused")}

    def pause(self, name: str) -> None:
        (self.home.run / f"{name}.paused").touch()

    def resume(self, name: str) -> None:
        (self.home.run / f"{name}.paused").unlink(missing_ok=True)

    def started(self) -> dict[str, Started]:
        notes = {path.stem: read_json(path) for path in self.home.run.glob("*.started")}
        return {
            name: Started(Service(**note["service"]), Group(**note["group"]), note["failures"])
            for name, note in notes.items()
            if note
        }

    def note_start(self, started: Started) -> None:
        write_json(self.home.run / f"{started.service.name}.started", asdict(started))

    def forget_start(self, name: str) -> None:
        (self.home.run / f"{name}.started").unlink(missing_ok=True)

    def supervisor(self) -> Group | None:
        """The supervisor, if it is alive."""
        note = read_json(self.home.run / "supervisor.json")
        return Group(**note) if note and Group(**note).leader() else None

    def has_supervisor_note(self) -> bool:
        """A supervisor that is stopped takes its note away. One that is killed cannot."""
        return (self.home.run / "supervisor.json").exists()

    def note_supervisor(self, group: Group) -> None:
        write_json(self.home.run / "supervisor.json", asdict(group))

    @property
    def detached(self) -> Path:
        """Exists if the stack is to stay up when no command is using it."""
        return self.home.run / "detached"

    @property
    def users_lock(self) -> Path:
        """Each command that uses the stack holds a shared lock on this, which ends when the command does."""
        return self.home.run / "users.lock"

    def is_needed(self) -> bool:
        if self.detached.exists():
            return True
        try:
            with (self.home.run / "asking.lock").open("a") as turn, self.users_lock.open("a") as lock:
                # In turns, or one asker would take another for a user.
                fcntl.flock(turn, fcntl.LOCK_EX)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass  # The home was deleted.
        return False

    def clear(self) -> None:
        for path in self.home.run.glob("*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.suffix != ".lock":
                path.unlink(missing_ok=True)
