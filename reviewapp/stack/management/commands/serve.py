import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.stack import application
from reviewapp.stack.environment import Environment
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home


class Command(BaseCommand):
    help = "Run one of Holdback's processes in the foreground, for a container or an init system."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "process", choices=["web", "encoder", "beat", *(f"worker-{q}" for q in WorkerQueue)]
        )
        parser.add_argument("--bind", default="127.0.0.1:8000", help="HOST:PORT, for web and encoder")

    def handle(self, *args: Any, **options: Any) -> None:
        given = Environment.of(Home(settings.HOLDBACK_HOME))
        absent = [name for name in ("DATABASE_URL", "REDIS_URL") if not given.text(name)]
        if absent := absent + ([] if settings.SECRET_KEY_IS_KEPT else ["HOLDBACK_SECRET_KEY"]):
            raise StackError(f"Set {' and '.join(absent)}, or let `holdback up` run everything.")
        services = [
            application.web(options["bind"]),
            application.encoder(options["bind"]),
            application.beat(),
        ]
        services += map(application.worker, WorkerQueue)
        service = next(each for each in services if each.name == options["process"])
        os.nice(service.niceness)
        os.execve(service.command[0], service.command, os.environ | service.environment)
