from celery import shared_task
from django.apps import apps

from reviewapp import tallies
from reviewapp.jobs import dispatch, worker


@shared_task
def perform(label: str, pk: int) -> None:
    worker.perform(apps.get_model(label), pk)


@shared_task
def sweep() -> None:
    dispatch.sweep()
    tallies.fold()
