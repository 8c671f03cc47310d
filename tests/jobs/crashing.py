"""Included in a real worker, it makes every embedding kill its process, as a lack of memory would."""

import os
import signal

from reviewapp.celery import app
from reviewapp.job_kinds import JOB_KINDS
from reviewapp.jobs.worker import JobKind
from reviewapp.vocabularies.models import VectorSet


def crash(job):
    os.kill(os.getpid(), signal.SIGKILL)


JOB_KINDS[VectorSet] = JobKind(VectorSet, crash)
app.conf.worker_lost_wait = 0.1
