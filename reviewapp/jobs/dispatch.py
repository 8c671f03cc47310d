"""Nudging workers. A nudge may be lost or doubled; the job's row decides what happens."""

import logging
import random
from datetime import timedelta

from celery import current_app
from django.apps import apps
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from reviewapp.jobs.models import Job

logger = logging.getLogger(__name__)

PERFORM_TASK = "reviewapp.jobs.tasks.perform"
"""The name that messages carry. It is no module's path."""
RESEND_AFTER = timedelta(seconds=20)
# With Redis, 0 is the highest, and 3 is the next step.
_LOW_PRIORITY = 3
_STAGGER_FROM_ATTEMPT = 3
_LONGEST_STAGGER = timedelta(minutes=1)


def enqueue(job: Job) -> None:
    """Tell a worker about a queued job, once the transaction that made it has committed."""
    transaction.on_commit(lambda: _send(job))


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def sweep() -> None:
    """Send again every job whose nudge was lost or whose worker has died."""
    now = timezone.now()
    overdue = Q(state__in=[Job.State.QUEUED, Job.State.RUNNING], due_at__lte=now)
    requeued = {"state": Job.State.QUEUED, "lease": None, "due_at": now + RESEND_AFTER}
    for model in job_models():
        jobs: QuerySet[Job] = model._default_manager.all()
        with transaction.atomic():
            # An erasure holds some rows for as long as it takes, and the others must not wait for it.
            due = list(jobs.filter(overdue).select_for_update(skip_locked=True, no_key=True).order_by("pk"))
            jobs.filter(pk__in=[job.pk for job in due]).update(**requeued)
            for job in due:
                if job.state == Job.State.RUNNING and job.attempts >= _STAGGER_FROM_ATTEMPT:
                    # A job that kills its whole worker must not take the same neighbours with it each time.
                    jobs.filter(pk=job.pk).update(due_at=now + random.random() * _LONGEST_STAGGER)
                else:
                    enqueue(job)


def _send(job: Job) -> None:
    try:
        current_app.send_task(
            PERFORM_TASK,
            (job._meta.label, job.pk),
            queue=str(job.queue),
            priority=_LOW_PRIORITY if job.gives_way else 0,
            ignore_result=True,
            retry=False,
        )
    except OperationalError as error:
        logger.warning(
            "The broker is away (%s); the sweeper will send %s %s.", error, job._meta.label, job.pk
        )
