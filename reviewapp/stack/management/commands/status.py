import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from reviewapp.stack import environment, gpu_use, health, provisioning
from reviewapp.stack.board import Board
from reviewapp.stack.errors import StackError
from reviewapp.stack.health import Health, ServiceState
from reviewapp.stack.home import Home
from reviewapp.stack.plan import StackPlan


class Command(BaseCommand):
    help = "Show whether each service works. Exits non-zero unless all do."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print a JSON list of the services")

    def handle(self, *args: Any, **options: Any) -> None:
        home = Home(settings.HOLDBACK_HOME)
        home.check_access()
        plan = _plan(home)
        services = health.survey(home, plan)
        if options["json"]:
            self.stdout.write(json.dumps([asdict(each) for each in services], indent=2))
        else:
            lines = [*_table(services), "", *_models(services), f"Home    {home.path}"]
            self.stdout.write("\n".join([*lines, *gpu_use.warnings(plan)]))
        if ailing := [each.service for each in services if each.state is not ServiceState.UP]:
            raise StackError(f"Not working: {', '.join(ailing)}. `holdback logs {ailing[0]}` may say why.")


def _plan(home: Home) -> StackPlan:
    board, plan = Board(home), StackPlan.published(home)
    if plan and board.supervisor():
        return plan
    if any(each.group.members() for each in board.started().values()):
        raise StackError(
            "The supervisor is gone and has left services behind. "
            "`holdback up` starts afresh, and `holdback down` ends them."
        )
    if "DATABASE_URL" in environment.given():
        return StackPlan(environment.given())
    raise StackError(f"Nothing is running under {home.path}. Start it with `holdback up`.")


def _table(services: list[Health]) -> list[str]:
    rows = [("Service", "State", "Process", "Memory", "Address")]
    for each in services:
        memory = f"{each.memory_mb} MB" if each.memory_mb else ""
        where = f"{each.address}  {each.fault}"
        rows.append((each.service, each.state, str(each.pid or "-"), memory, where))
    return ["{:<17}{:<15}{:>7}{:>10}   {}".format(*row).rstrip() for row in rows]


def _models(services: list[Health]) -> list[str]:
    answers = any(each.service == "ollama" and each.state is ServiceState.UP for each in services)
    missing = provisioning.missing(provisioning.defaults()) if answers else []
    return [
        f"{role:<8}{name or 'none'}{'  (missing: `holdback models` gets it)' if name in missing else ''}"
        for role, name in (("Reader", settings.DEFAULT_READER_MODEL), ("Judge", settings.DEFAULT_JUDGE_MODEL))
    ]
