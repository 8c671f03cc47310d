"""Included in a real worker, it makes every embedding kill its process, as a lack of memory would."""

import os
import signal

from reviewapp.celery import app
from reviewapp.vocabularies.models import VectorSet


def crash(job):
    os.kill(os.getpid(), signal.SIGKILL)


VectorSet.handler = f"{__name__}.crash"
app.conf.worker_lost_wait = 0.1
