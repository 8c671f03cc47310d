from celery import shared_task
from celery.signals import task_prerun
from django.apps import apps
from django.db import close_old_connections

from reviewapp import tallies
from reviewapp.jobs import dispatch, worker

# As before a request: a kept connection is checked, in case Postgres has restarted since.
task_prerun.connect(close_old_connections)


@shared_task
def perform(label: str, pk: int) -> None:
    worker.perform(apps.get_model(label), pk)


@shared_task
def sweep() -> None:
    dispatch.sweep()
    tallies.fold()
