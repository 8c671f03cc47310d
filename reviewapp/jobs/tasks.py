from typing import Any
from uuid import UUID

from celery import current_task, shared_task
from celery.exceptions import WorkerLostError
from celery.signals import task_failure, task_prerun
from celery.worker import state
from django.apps import apps
from django.db import close_old_connections, connection

from reviewapp import tallies
from reviewapp.jobs import dispatch, worker

# As before a request: a kept connection is checked, in case Postgres has restarted since.
task_prerun.connect(close_old_connections)


@shared_task
def perform(label: str, pk: int) -> None:
    # The task's id is the lease, so that `note_crash` can tell which attempt has died.
    worker.perform(apps.get_model(label), pk, UUID(current_task.request.id))


@task_failure.connect
def note_crash(sender: Any, task_id: str, exception: BaseException, args: Any, **_: Any) -> None:
    """Celery calls this in a worker's main process, so only when that has outlived the job's process."""
    if sender.name == perform.name and isinstance(exception, WorkerLostError) and state.should_stop is None:
        label, pk = args
        try:
            worker.note_crash(apps.get_model(label), pk, UUID(task_id))
        finally:
            connection.close()  # The next child is forked from this process, and must not share it.


@shared_task
def sweep() -> None:
    dispatch.sweep()
    tallies.fold()
