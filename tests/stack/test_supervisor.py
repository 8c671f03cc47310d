"""The supervisor, on small stand-in services."""

import shutil
import subprocess
import sys

import psutil
import pytest

from reviewapp.stack import control
from reviewapp.stack.board import Board, Started
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.processes import Group, Service, is_alive, wait_until

PARENT = Service("parent", ["sh", "-c", "sleep 600 & wait"])


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    yield home
    control.stop(home)


def run(home, service, processes=1):
    control.start(home, service)
    control.wait_for(home, [service.name], lambda: len(members(home, service)) >= processes)
    return members(home, service)


def members(home, service):
    return Board(home).started()[service.name].group.members()


def test_a_crashed_service_is_replaced_and_its_orphans_are_ended(home):
    with control.supervised(home):
        family = run(home, PARENT, processes=2)
        Board(home).started()["parent"].group.leader().kill()
        assert wait_until(lambda: not any(map(is_alive, family)), seconds=30)
        assert len(run(home, PARENT, processes=2)) == 2


def test_a_service_that_ignores_the_request_to_stop_is_killed(home):
    deaf = Service("deaf", ["sh", "-c", "trap '' TERM; sleep 600 & wait"], stop_seconds=0.1)
    with control.supervised(home):
        family = run(home, deaf, processes=2)
    assert not any(map(is_alive, family))


def test_a_service_that_cannot_start_is_reported_with_its_last_words(home):
    with control.supervised(home):
        control.start(home, Service("broken", ["sh", "-c", "echo the disk is full; exit 1"]))
        with pytest.raises(StackError, match=r"(?s)broken does not start.*the disk is full"):
            control.wait_for(home, ["broken"], lambda: False)


def test_services_end_when_the_command_that_needed_them_is_killed(home):
    script = (
        "import sys, time, pathlib; from reviewapp.stack import control, home\n"
        "with control.supervised(home.Home(pathlib.Path(sys.argv[1]))):\n"
        "    print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script, home.path], stdout=subprocess.PIPE) as command:
        try:
            command.stdout.readline()
            family = [*run(home, PARENT, processes=2), Board(home).supervisor().leader()]
        finally:
            command.kill()
    assert wait_until(lambda: not any(map(is_alive, family)), seconds=30)


def test_a_detached_stack_ends_when_its_home_is_deleted(home):
    with control.supervised(home):
        family = run(home, PARENT, processes=2)
        Board(home).detached.touch()
    assert all(map(is_alive, family))
    shutil.rmtree(home.path, ignore_errors=True)
    assert wait_until(lambda: not any(map(is_alive, family)), seconds=30)


def test_a_stranger_who_has_a_recorded_process_id_is_left_alone(home):
    home.create()
    with subprocess.Popen(["sleep", "600"], process_group=0) as stranger:
        now = Group.led_by(stranger.pid)
        Board(home).note_start(Started(PARENT, Group(now.pid, now.booted, now.started - 60)))
        stopped_anything = control.stop(home)
        alive = is_alive(psutil.Process(stranger.pid))
        stranger.kill()
    assert alive
    assert not stopped_anything
