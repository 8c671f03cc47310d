"""Starting a stack, step by step. Each step leaves alone what is running already."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.conf import settings

from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.stack import (
    addresses,
    application,
    broker,
    control,
    database,
    gpu_use,
    health,
    model_server,
    postgres,
    provisioning,
    terminal,
)
from reviewapp.stack.connect import connect
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.plan import VARIABLES, StackPlan
from reviewapp.stack.processes import Service


@dataclass(frozen=True)
class Launch:
    home: Home
    plan: StackPlan

    def stores(self) -> None:
        """Starts Postgres and Redis, connects this process to them, and migrates."""
        self.database()
        self._store("redis", broker.start)
        database.migrate()

    def database(self) -> None:
        self.plan.publish(self.home)
        connect(self.home, self.plan.environment)
        self._store("postgres", postgres.start)

    def pages(self) -> None:
        with terminal.step("Starting the web server"):
            self._start(application.web(self.plan.bind))
            self._wait_for("web")

    def encoder(self) -> None:
        if self.plan.embeds("encoder"):
            self._start(application.encoder(self.plan.address("encoder").removeprefix("http://")))

    def workers(self, queues: list[WorkerQueue]) -> None:
        self._start(*map(application.worker, queues), application.beat())

    def model_server(self) -> None:
        if self.plan.embeds("ollama"):
            model_server.start(self.home, self.plan.address("ollama"))
            self._wait_for("ollama")

    def models(self) -> None:
        if settings.PROVISION_MODELS and provisioning.defaults():
            with control.exclusively(self.home, "models"):
                provisioning.provide(provisioning.defaults())
        for warning in gpu_use.warnings(self.plan, load=settings.DEFAULT_READER_MODEL):
            terminal.say(warning)

    def wait_for_workers(self, queues: list[WorkerQueue]) -> None:
        with terminal.step("Starting the workers"):
            names = [application.worker(queue).name for queue in queues]
            control.wait_for(self.home, names, lambda: application.served_queues() >= set(queues))

    def _store(self, name: str, start: Callable[[Home, str], None]) -> None:
        if self.plan.embeds(name):
            start(self.home, self.plan.address(name))
        elif cause := health.fault(self.plan, name):
            address = addresses.without_password(self.plan.address(name))
            raise StackError(f"Cannot use {VARIABLES[name]}, {address}: {cause}")

    def _start(self, *services: Service) -> None:
        shared = self.plan.environment | {"DJANGO_SETTINGS_MODULE": "reviewapp.settings"}
        control.start(self.home, *(replace(each, environment=shared | each.environment) for each in services))

    def _wait_for(self, name: str) -> None:
        control.wait_for(self.home, [name], lambda: not health.fault(self.plan, name))
