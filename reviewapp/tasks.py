"""Celery's tasks. They keep the names that they were released under, which queued messages carry."""

import gc
from typing import Any
from uuid import UUID

from celery import current_task, shared_task
from celery.exceptions import WorkerLostError
from celery.signals import task_failure, task_prerun, worker_process_init
from celery.worker import state
from django.apps import apps
from django.db import close_old_connections, connection

from reviewapp import job_kinds, tallies
from reviewapp.coder import downloads
from reviewapp.exports import stored
from reviewapp.guide import due_learning, held_chart
from reviewapp.jobs import dispatch, worker
from reviewapp.learning import memory_updates, weights
from reviewapp.projects import stored_files
from reviewapp.results import downloading, recounting
from reviewapp.training import versions
from reviewapp.vocabularies import adapted_weights

# As before a request: a kept connection is checked, in case Postgres has restarted since.
task_prerun.connect(close_old_connections)


@worker_process_init.connect
def collect_garbage_less_often(**_: Any) -> None:
    """A full collection walks every loaded model and vocabulary, which takes a second."""
    gc.set_threshold(50_000)


@shared_task(name=dispatch.PERFORM_TASK)
def perform(label: str, pk: int) -> None:
    # The task's id is the lease, so that `note_crash` can tell which attempt has died.
    job_kinds.perform(apps.get_model(label), pk, UUID(current_task.request.id))


@task_failure.connect
def note_crash(sender: Any, task_id: str, exception: BaseException, args: Any, **_: Any) -> None:
    """Celery calls this in a worker's main process, so only when that has outlived the job's process."""
    if sender.name == perform.name and isinstance(exception, WorkerLostError) and state.should_stop is None:
        label, pk = args
        try:
            worker.note_crash(job_kinds.JOB_KINDS[apps.get_model(label)], pk, UUID(task_id))
        finally:
            connection.close()  # The next child is forked from this process, and must not share it.


@shared_task(name="reviewapp.jobs.tasks.sweep")
def sweep() -> None:
    dispatch.sweep()
    tallies.fold()


@shared_task(name="reviewapp.erasure.tasks.remove_leftovers")
def remove_leftovers() -> None:
    """A process that is killed leaves files that no row names, so that no erasure would find their text."""
    stored_files.remove_leftovers()
    stored.remove_leftovers()
    downloading.remove_leftovers()
    weights.remove_leftovers()
    adapted_weights.remove_leftovers()
    downloads.remove_leftovers()


@shared_task(name="reviewapp.results.tasks.recount_where_due")
def recount_where_due() -> None:
    recounting.recount_where_due()


@shared_task(name="reviewapp.tasks.update_memories")
def update_memories() -> None:
    memory_updates.queue_where_due()


@shared_task(name="reviewapp.learning.tasks.train_where_due")
def train_where_due() -> None:
    versions.train_where_due()


@shared_task(name="reviewapp.tasks.follow_goals")
def follow_goals() -> None:
    due_learning.start_everywhere()
    held_chart.note_everywhere()
