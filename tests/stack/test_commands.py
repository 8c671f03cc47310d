"""What the commands say when they cannot do as asked."""

import os
import socket

import pytest

from reviewapp.stack import control
from reviewapp.stack.addresses import free_ports
from reviewapp.stack.processes import Service


def refusal(instance, *arguments):
    result = instance.holdback(*arguments, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert not instance.board.supervisor()
    return result.stderr


def test_help_lists_the_products_commands_and_creates_no_home(idle):
    listed = [
        line.split()[0] for line in idle.holdback("--help").stdout.splitlines() if line.startswith("  ")
    ]
    assert listed[:3] == ["up", "status", "down"]
    assert "makemigrations" not in listed
    assert not idle.home.path.exists()


@pytest.mark.parametrize("command", ["status", "showmigrations"])
def test_a_command_that_needs_the_stack_says_how_to_start_it(idle, command):
    assert "Start it with `holdback up`" in refusal(idle, command)


def test_a_taken_port_is_named(idle):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port}: Address already in use" in refusal(idle, "up", "--port", port)


@pytest.mark.parametrize(("variable", "scheme"), [("DATABASE_URL", "postgresql"), ("REDIS_URL", "redis")])
def test_an_external_service_that_is_away_is_named_without_its_password(idle, variable, scheme):
    # Bound but not listening: a port of our own that refuses every connection.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        idle.environment[variable] = f"{scheme}://lead:hush-hush@127.0.0.1:{closed.getsockname()[1]}/0"
        message = refusal(idle, "up", "--port", *free_ports(1))
    assert f"Cannot use {variable}" in message
    assert "hush-hush" not in message


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs Postgres as another user")
def test_a_home_that_postgres_cannot_reach_is_explained(idle):
    idle.scratch.chmod(0o700)
    assert "Set HOLDBACK_HOME to a folder whose parents" in refusal(idle, "up", "--port", *free_ports(1))


def test_a_bad_setting_is_named(idle):
    idle.environment["HOLDBACK_MODEL_CONCURRENCY"] = "many"
    assert refusal(idle, "status") == (
        "holdback: HOLDBACK_MODEL_CONCURRENCY must be a whole number above 0, not 'many'.\n"
    )


def waiting_in_the_foreground(instance):
    """`up`, with every step of starting left out."""
    script = (
        "from unittest import mock; from reviewapp.stack.management.commands import up;"
        "up.Launch = mock.MagicMock(); up._start = lambda launch: None;"
        "up.Command().run_from_argv(['', 'up'])"
    )
    terminal = instance.spawn("shell", "--verbosity=0", "--command", script)
    assert "Ctrl-C stops it" in terminal.stdout.readline() + terminal.stdout.readline()
    instance.board.want(Service("sleeper", ["sleep", "600"]))
    return terminal


def test_a_foreground_up_ends_calmly_after_down(idle):
    with waiting_in_the_foreground(idle) as terminal:
        control.stop(idle.home)
        # As a step of starting does, if `down` comes just before it.
        idle.board.want(Service("late", ["sleep", "600"]))
        assert (terminal.communicate(timeout=60)[1], terminal.returncode) == ("Holdback has stopped.\n", 0)


def test_a_foreground_up_reports_a_supervisor_that_was_killed(idle):
    with waiting_in_the_foreground(idle) as terminal:
        idle.board.supervisor().leader().kill()
        assert "The supervisor was killed" in terminal.communicate(timeout=60)[1]
        assert terminal.returncode == 1
