"""A stack for the length of one headless job."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connections

from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.stack import application, control
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.launch import Launch
from reviewapp.stack.plan import StackPlan


@contextmanager
def running_stack(models: bool, defaults: bool = True) -> Iterator[None]:
    """Inside, the ORM, Celery and (with `models`) settings.OLLAMA_HOST work, and workers take jobs.

    A stack that is up is used, and left up. Otherwise one without pages is started, and it stops when the
    last command that uses it ends, however that ends. A job that names its own models needs no `defaults`.
    """
    if models and defaults and not settings.DEFAULT_READER_MODEL:
        raise StackError(
            "This instance has no language model. Pass --no-model, or set HOLDBACK_READER_MODEL."
        )
    home = Home(settings.HOLDBACK_HOME)
    queues = [queue for queue in WorkerQueue if models or queue is not WorkerQueue.MODELS]
    with control.supervised(home):
        try:
            with control.exclusively(home, "launch"):
                launch = Launch(home, StackPlan.settle(home))
                launch.stores()
                # A deployment whose broker is external may bring its own workers.
                served = set() if launch.plan.embeds("redis") else application.served_queues()
                own = [queue for queue in queues if queue not in served]
                if own:
                    launch.workers(own)
                if models:
                    launch.model_server()
            if models and defaults:
                launch.models()
            if own:
                launch.wait_for_workers(own)
            yield
        finally:
            connections.close_all()


@contextmanager
def running_database() -> Iterator[Home]:
    """Inside, the database answers, and is as it was found: nothing is migrated."""
    home = Home(settings.HOLDBACK_HOME)
    with control.supervised(home):
        try:
            with control.exclusively(home, "launch"):
                Launch(home, StackPlan.settle(home)).database()
            yield home
        finally:
            connections.close_all()
