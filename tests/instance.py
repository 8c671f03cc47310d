"""A real instance in a temporary home, driven through the `holdback` command.

with Instance(reader=READER, judge=JUDGE) as instance:
    page.goto(instance.url)  # and sign in as instance.username, with instance.password
    instance.stop("ollama")
    instance.start("ollama")
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from reviewapp.stack import control, health, processes
from reviewapp.stack.addresses import free_ports
from reviewapp.stack.board import Board
from reviewapp.stack.home import Home, let_others_through
from reviewapp.stack.plan import StackPlan
from tests.isolation import CACHE, isolated_environment

READER = "smollm2-instruct:360m"
JUDGE = "smollm2-instruct:135m"


class Instance:
    """Without a reader and a judge it has no language model. Other keywords are environment variables."""

    def __init__(self, *, reader="", judge="", folder="home", **variables):
        # Not pytest's tmp_path: under root, Postgres's user could not enter that.
        self.scratch = Path(tempfile.mkdtemp(prefix="holdback-instance-")).resolve()
        let_others_through(self.scratch)
        self.home = Home(self.scratch / folder)
        self.board = Board(self.home)
        self.environment = isolated_environment(self.home.path) | {
            "HOLDBACK_READER_MODEL": reader,
            "HOLDBACK_JUDGE_MODEL": judge,
            # Imported models outlast the session. Pruning could take another session's import in progress.
            "OLLAMA_MODELS": str(CACHE / "ollama"),
            "OLLAMA_NOPRUNE": "1",
            **variables,
        }
        self.program = [sys.executable, "-m", "reviewapp"]
        self.process_options = {"cwd": self.scratch}
        self.url = self.username = self.password = None

    def __enter__(self):
        try:
            self.up()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        control.stop(self.home)
        shutil.rmtree(self.scratch)

    def spawn(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.program, *map(str, arguments)]
        return subprocess.Popen(
            command, env=self.environment, text=True, **pipes | self.process_options | options
        )

    def holdback(self, *arguments, check=True, timeout=900):
        with self.spawn(*arguments) as process:
            try:
                out, error = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert not (check and process.returncode), f"holdback {arguments[0]} failed:\n{error}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, error)

    def python(self, code, timeout=900):
        """Runs code with the instance's settings and database, and returns what it printed."""
        shell = ["shell", "--no-imports", "--verbosity=0", "--command", code]
        return self.holdback(*shell, timeout=timeout).stdout.strip()

    def up(self, *options):
        port = [] if self.board.supervisor() else ["--port", *free_ports(1)]
        result = self.holdback("up", "--detach", *port, *options)
        self.read_greeting(result.stdout)
        return result

    def read_greeting(self, text):
        said = dict(re.findall(r"^ +(Address|Username|Password) +(\S+)$", text, re.MULTILINE))
        self.url, self.username, self.password = said["Address"], said.get("Username"), said.get("Password")

    @property
    def services(self):
        """DATABASE_URL, REDIS_URL, OLLAMA_HOST, ENCODER_URL and the rest of what the stack published."""
        return StackPlan.published(self.home).environment

    def status(self):
        return {
            each["service"]: each
            for each in json.loads(self.holdback("status", "--json", check=False).stdout)
        }

    def processes(self):
        supervisor = self.board.supervisor().leader()
        return [supervisor, *supervisor.children(recursive=True)]

    def leader(self, service):
        started = self.board.started().get(service)
        return started and started.group.leader()

    def stop(self, service):
        """Stops a service, which stays away until `start`."""
        control.pause(self.home, service)

    def kill(self, service):
        """Sends kill -9 to a service and its children, and returns when the supervisor has replaced it."""
        leader = self.leader(service)
        processes.kill([leader, *leader.children(recursive=True)])
        assert processes.wait_until(lambda: self.leader(service), seconds=60), f"{service} was not restarted"

    def start(self, service):
        self.board.resume(service)
        plan = StackPlan.published(self.home)
        # Postgres and the workers can be asked only with the instance's own settings.
        askable = service in ("redis", "ollama", "encoder", "web")
        control.wait_for(self.home, [service], lambda: not (askable and health.fault(plan, service)))
