"""Whether each service of an instance works."""

import contextlib
import functools
from dataclasses import dataclass
from enum import StrEnum

import psutil
from django.db import OperationalError, connection

from reviewapp.stack import addresses, application, broker
from reviewapp.stack.board import Board
from reviewapp.stack.home import Home
from reviewapp.stack.plan import VARIABLES, StackPlan


class ServiceState(StrEnum):
    UP = "up"
    NOT_ANSWERING = "not answering"
    RESTARTING = "restarting"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Health:
    service: str
    state: ServiceState
    pid: int | None = None
    memory_mb: int | None = None
    address: str = ""
    fault: str = ""


def fault(plan: StackPlan, service: str) -> str:
    """Why a service does not answer, or nothing if it does or has no address to ask."""
    match service:
        case "postgres":
            return _database_fault()
        case "redis":
            return broker.fault(plan.address(service))
        case "ollama":
            return application.http_fault(f"{plan.address(service)}/api/version")
        case "encoder":
            return application.http_fault(f"{plan.address(service)}/health")
        case "web":
            return application.http_fault(plan.url, any_status=True)
        case _ if service.startswith("worker-"):
            return (
                ""
                if service.removeprefix("worker-") in _served_queues(plan.address("redis"))
                else "takes no jobs"
            )
    return ""


def survey(home: Home, plan: StackPlan) -> list[Health]:
    board = Board(home)
    external = [name for name in VARIABLES if not plan.embeds(name) and plan.environment.get(VARIABLES[name])]
    order = ["web", *VARIABLES]
    names = sorted([*board.wanted(), *external], key=lambda name: ([*order, name].index(name), name))
    return [_check(board, plan, name, external=name in external) for name in names]


def _check(board: Board, plan: StackPlan, name: str, *, external: bool) -> Health:
    address = plan.url if name == "web" else ""
    if name in VARIABLES:
        address = addresses.without_password(plan.address(name))
    started = board.started().get(name)
    leader = started.group.leader() if started else None
    if not leader and not external:
        return Health(
            name, ServiceState.STOPPED if name in board.paused() else ServiceState.RESTARTING, address=address
        )
    cause = fault(plan, name)
    state = ServiceState.NOT_ANSWERING if cause else ServiceState.UP
    if not leader:
        return Health(name, state, address=address, fault=cause)
    return Health(name, state, leader.pid, _memory_mb(leader), address, cause)


def _memory_mb(leader: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (leader, *leader.children(recursive=True)):
            # Forked processes share pages. Where the system apportions them, they are counted once.
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total // 10**6


@functools.cache
def _served_queues(redis: str) -> set[str]:
    """Asked once for all the workers, since every question waits for late answers."""
    return set() if broker.fault(redis) else application.served_queues(seconds=1.5)


def _database_fault() -> str:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        return str(error).splitlines()[0]
    return ""
