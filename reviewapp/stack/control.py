"""A command's hold on the stack: joining or starting it, adding services, and stopping it."""

import fcntl
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil
from filelock import FileLock, Timeout

from reviewapp.stack import processes, terminal
from reviewapp.stack.board import Board
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.processes import Group, Service

_START_SECONDS = 180
_FAILURES_TO_GIVE_UP = 2


@contextmanager
def supervised(home: Home) -> Iterator[None]:
    """Keeps a supervisor running. The last command to leave stops it, unless it was detached.

    If the command is killed, the supervisor sees that nobody needs it and stops by itself.
    """
    home.create()
    board = Board(home)
    try:
        with board.users_lock.open("a") as lock:
            with exclusively(home):
                if not board.is_needed() or not board.supervisor():
                    _stop(board)
                fcntl.flock(lock, fcntl.LOCK_SH)
                if not board.supervisor():
                    _start_supervisor(board)
            yield
    finally:
        if not board.is_needed():
            with exclusively(home):
                if not board.is_needed():
                    _stop(board)


@contextmanager
def exclusively(home: Home, task: str = "control") -> Iterator[None]:
    """Lets one command at a time do a task."""
    lock = FileLock(home.run / f"{task}.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        terminal.say("Waiting for another holdback command...")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def stop(home: Home) -> bool:
    """Stops the stack, or whatever a killed one left behind. Says whether there was anything to stop."""
    board = Board(home)
    if not home.run.is_dir():
        return False
    with exclusively(home):
        found = bool(board.supervisor()) or any(each.group.members() for each in board.started().values())
        _stop(board)
    return found


def was_stopped(home: Home) -> bool:
    """Whether another command has stopped the stack. Waits for one that is doing so."""
    with FileLock(home.run / "control.lock"):
        return not Board(home).has_supervisor_note()


def start(home: Home, *services: Service) -> None:
    """Has the supervisor run the services. One that it already runs is left as it is."""
    board = Board(home)
    for service in services:
        if service.name not in board.wanted():
            board.want(service)
        board.resume(service.name)


def pause(home: Home, name: str) -> None:
    """Stops one service until it is started again."""
    board = Board(home)
    board.pause(name)
    processes.wait_until(lambda: name not in board.started() or not board.supervisor(), seconds=120)


def wait_for(home: Home, names: list[str], answer: Callable[[], object]) -> None:
    """Returns when the services run and answer. Gives up early on one that keeps exiting."""
    board = Board(home)

    def ready() -> bool:
        if not board.supervisor():
            raise StackError("The stack was stopped while it was starting.")
        started = [each for name, each in board.started().items() if name in names]
        if len(started) == len(names) and all(each.group.leader() for each in started) and answer():
            return True
        for each in started:
            if each.failures >= _FAILURES_TO_GIVE_UP and not each.group.leader():
                raise StackError(
                    f"{each.service.name} does not start. {_last_words(home, each.service.name)}"
                )
        return False

    if not processes.wait_until(ready, seconds=_START_SECONDS):
        waited = f"No answer from {', '.join(names)} within {_START_SECONDS} s."
        raise StackError(f"{waited} {_last_words(home, names[0])}")


def _last_words(home: Home, name: str) -> str:
    log = home.log(name)
    lines = log.read_text(errors="replace").splitlines()[-8:] if log.exists() else []
    return "\n    ".join([f"The end of {log}:", *lines])


def _start_supervisor(board: Board) -> None:
    with board.home.log("supervisor").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "reviewapp.stack.supervisor", board.home.path],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    board.note_supervisor(Group.led_by(process.pid))
    # Collects its exit status, so that it does not linger as a zombie while this command goes on.
    threading.Thread(target=process.wait, daemon=True).start()


def _stop(board: Board) -> None:
    if (supervisor := board.supervisor()) and (leader := supervisor.leader()):
        with suppress(psutil.NoSuchProcess):
            leader.terminate()
        if not processes.wait_until(lambda: not processes.is_alive(leader), seconds=90):
            processes.kill([leader])
    processes.end([(each.service, each.group) for each in board.started().values()])
    board.clear()
