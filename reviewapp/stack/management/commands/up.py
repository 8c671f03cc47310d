import ipaddress
import os
import signal
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connections

from reviewapp.errors import UserError
from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.stack import control, database, terminal
from reviewapp.stack.board import Board
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.launch import Launch
from reviewapp.stack.plan import StackPlan

_STOPPED = "Holdback has stopped."
_KILLED = "The supervisor was killed, so the services were stopped. Run `holdback up` again."


class Command(BaseCommand):
    help = "Start Holdback and the services that it needs, installing them the first time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add the demo project and start its run")
        parser.add_argument("--port", type=_port, help="default: the first free port from 8000")
        parser.add_argument("--host", type=_host, help="the IP address to serve on (default: 127.0.0.1)")
        parser.add_argument("--detach", action="store_true", help="return, and leave Holdback running")
        parser.add_argument("--no-model", action="store_true", help="get and propose no language model")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["no_model"]:
            settings.DEFAULT_READER_MODEL = settings.DEFAULT_JUDGE_MODEL = ""
            os.environ.update(HOLDBACK_READER_MODEL="", HOLDBACK_JUDGE_MODEL="")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        home = Home(settings.HOLDBACK_HOME)
        with control.supervised(home):
            try:
                self._run(home, options)
            except Exception:
                # Each step fails in its own way when `holdback down` takes the services from under it.
                if not control.was_stopped(home):
                    raise
                if options["detach"]:
                    raise StackError("`holdback down` stopped Holdback while it was starting.") from None
                terminal.say(_STOPPED)

    def _run(self, home: Home, options: dict[str, Any]) -> None:
        board = Board(home)
        with control.exclusively(home, "launch"):
            launch = Launch(home, StackPlan.settle(home).serving(options["host"], options["port"]))
            login = _start(launch)
            no_server = _failure_of(launch.model_server)
            launch.wait_for_workers(list(WorkerQueue))
            launch.encoder()
        shortfall = _furnish(launch, no_server, demo=options["demo"])
        connections.close_all()
        if not board.supervisor():
            raise StackError(_KILLED)
        if options["detach"]:
            board.detached.touch()
        detached = board.detached.exists()
        self._greet(launch.plan.url, login, "`holdback down`" if detached else "Ctrl-C")
        if shortfall and detached:
            raise StackError(shortfall)
        if shortfall:
            terminal.say(shortfall)
        if not detached:
            _wait(board)

    def _greet(self, url: str, login: database.Login | None, stop: str) -> None:
        self.stdout.write(f"\nHoldback is running. {stop} stops it.\n\n  Address   {url}\n{login or ''}")
        self.stdout.flush()


def _start(launch: Launch) -> database.Login | None:
    launch.stores()
    # The pages come first: on a small machine, everything else would slow their start.
    launch.pages()
    login = database.first_login(launch.home)
    # A first start has long downloads ahead, and nobody need wait for them to look around.
    hint = f" (sign in as {login.username}, password {login.password})" if login else ""
    terminal.say(f"Pages are served at {launch.plan.url}{hint}")
    launch.workers(list(WorkerQueue))
    return login


def _furnish(launch: Launch, no_server: str, *, demo: bool) -> str:
    """Adds the models and the demo. Holdback is of use without them, so a failure is told, not fatal."""
    shortfalls = []
    # The demo's first records come before the models' long download.
    no_demo = _failure_of(lambda: call_command("demo", no_model=True)) if demo else ""
    if cause := no_server or _failure_of(launch.models):
        shortfalls.append(f"Holdback runs without its default models. {cause}")
    if demo and (cause := no_demo or _failure_of(lambda: call_command("demo"))):
        shortfalls.append(f"Holdback runs without the demo. {cause}")
    return "\n".join(shortfalls)


def _failure_of(step: Callable[[], object]) -> str:
    try:
        step()
    except (CommandError, UserError) as error:
        return str(error)
    return ""


def _wait(board: Board) -> None:
    try:
        while board.supervisor() and not board.detached.exists():
            time.sleep(0.5)
    except KeyboardInterrupt:
        terminal.say("\nStopping...")
        return
    if not board.supervisor():
        raise StackError(_KILLED)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def _host(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        raise ArgumentTypeError("give an IP address of this machine, or 0.0.0.0 for all") from None
