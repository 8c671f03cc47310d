import errno
import os
import subprocess
import sys
import time
import uuid
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from reviewapp.errors import UserError
from reviewapp.job_kinds import JOB_KINDS
from reviewapp.jobs import dispatch, worker
from reviewapp.jobs.models import Job
from reviewapp.stack.processes import wait_until
from reviewapp.vocabularies.models import VectorSet
from tests.isolation import CHECKOUT


@pytest.fixture
def job(vocabulary):
    return VectorSet.objects.create(vocabulary=vocabulary, encoder="another")


@pytest.fixture
def perform(job):
    def perform_with(handler):
        worker.perform(worker.JobKind(VectorSet, handler), job.pk)
        job.refresh_from_db()

    return perform_with


def raising(error):
    def handler(job):
        raise error

    return handler


def test_every_model_of_a_job_has_a_handler():
    assert set(JOB_KINDS) == set(dispatch.job_models())


def test_a_job_that_is_sent_twice_is_done_once(job, perform):
    done = []
    for _ in range(2):
        perform(lambda claimed: done.append(claimed.finish()))
    assert (len(done), job.state) == (1, Job.State.DONE)


def test_a_users_error_fails_the_job_at_once(job, perform):
    perform(raising(UserError("No such encoder.")))
    assert (job.state, job.error) == (Job.State.FAILED, "No such encoder.")


def test_a_fault_is_tried_three_times_and_then_named(job, perform):
    states = []
    for _ in range(3):
        perform(raising(KeyError("x")))
        states.append(job.state)
    assert states == ["queued", "queued", "failed"]
    assert "KeyError" in job.error


def test_waiting_costs_no_attempt(job, perform):
    for _ in range(5):
        perform(raising(worker.Postponed("The server is away.")))
    assert (job.state, job.attempts, job.error) == (Job.State.QUEUED, 0, "The server is away.")


def test_a_job_that_keeps_killing_its_worker_fails(job, perform):
    VectorSet.objects.filter(pk=job.pk).update(attempts=worker.MAX_ATTEMPTS)
    perform(lambda claimed: claimed.finish())
    assert job.state == Job.State.FAILED


class Killed(BaseException):
    """Leaves the row as kill -9 would."""


def interrupt(job, perform):
    """The whole worker dies in the middle of the job, and the lease runs out."""
    with pytest.raises(Killed):
        perform(raising(Killed()))
    VectorSet.objects.filter(pk=job.pk).update(due_at=timezone.now())
    dispatch.sweep()


def test_restarts_of_the_worker_and_the_database_do_not_fail_a_sound_job(job, perform, monkeypatch):
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    for _ in range(5):
        interrupt(job, perform)
        perform(raising(OperationalError("The server closed the connection.")))
    perform(lambda claimed: claimed.finish())
    assert job.state == Job.State.DONE


def test_jobs_that_keep_dying_together_are_started_apart(job, vocabulary):
    VectorSet.objects.create(vocabulary=vocabulary, encoder="a third")
    both = VectorSet.objects.exclude(state=Job.State.DONE)
    both.update(state=Job.State.RUNNING, attempts=3, due_at=timezone.now())
    dispatch.sweep()
    assert len({each.due_at for each in both.filter(state=Job.State.QUEUED)}) == 2


def test_a_job_whose_process_dies_alone_three_times_fails(job):
    kind, states = JOB_KINDS[VectorSet], []
    for _ in range(3):
        worker._claim(VectorSet, job.pk, lease := uuid.uuid4())
        worker.note_crash(kind, job.pk, uuid.uuid4())  # Of an attempt that had lost its lease.
        worker.note_crash(kind, job.pk, lease)
        job.refresh_from_db()
        states.append(job.state)
    assert states == ["queued", "queued", "failed"]


@pytest.mark.django_db(transaction=True)
def test_a_real_worker_counts_its_childs_death_against_the_job(job, stores):
    jobs, server = VectorSet.objects.filter(pk=job.pk), stores["DATABASE_URL"].rpartition("/")[0]
    jobs.update(attempts=2 * worker.ATTEMPTS_PER_FAULT)
    environment = os.environ | stores | {"DATABASE_URL": f"{server}/{connection.settings_dict['NAME']}"}
    environment["DJANGO_SETTINGS_MODULE"] = "reviewapp.settings"
    command = [sys.executable, "-m", "celery", "--app=reviewapp.celery", "worker", "--without-mingle"]
    options = [f"--queues={job.queue}", "--concurrency=1", "--include=tests.jobs.crashing"]
    with subprocess.Popen([*command, *options], env=environment, cwd=CHECKOUT) as celery:
        try:
            dispatch.enqueue(job)
            assert wait_until(jobs.filter(state=Job.State.FAILED).exists, seconds=90)
        finally:
            celery.terminate()
    assert "A worker died" in jobs.get().error


@pytest.mark.parametrize(("waits", "state", "attempts"), [(True, "queued", 0), (False, "failed", 1)])
def test_a_full_disk_is_named(job, perform, monkeypatch, waits, state, attempts):
    monkeypatch.setattr(VectorSet, "waits_for_space", waits)
    perform(raising(OSError(errno.ENOSPC, "No space left on device")))
    assert (job.state, job.attempts, "disk is full" in job.error) == (state, attempts, True)


def test_a_worker_that_lost_its_lease_writes_nothing(job, perform):
    def slow(claimed):
        VectorSet.objects.filter(pk=job.pk).update(due_at=timezone.now())
        dispatch.sweep()
        with transaction.atomic():
            VectorSet.objects.filter(pk=job.pk).update(dimension=7)
            claimed.finish()

    perform(slow)
    assert (job.state, job.dimension) == (Job.State.QUEUED, 0)


@pytest.mark.parametrize(
    ("state", "due_in", "resent"),
    [
        ("queued", -1, True),
        ("running", -1, True),
        ("running", 60, False),
        ("waiting", -1, False),
        ("done", -1, False),
    ],
)
def test_the_sweeper_sends_only_what_is_overdue(job, monkeypatch, state, due_in, resent):
    sent = []
    monkeypatch.setattr(dispatch, "enqueue", sent.append)
    VectorSet.objects.filter(pk=job.pk).update(state=state, due_at=timezone.now() + timedelta(seconds=due_in))
    dispatch.sweep()
    dispatch.sweep()
    assert sent == [job] * resent


@pytest.mark.django_db(transaction=True)
def test_progress_is_published_while_the_handlers_transaction_is_open(job, perform, monkeypatch):
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.01)

    def handler(claimed):
        with transaction.atomic():
            claimed.progress, claimed.total = 1, 4
            for _ in range(3000):
                if VectorSet.objects.filter(pk=job.pk, total=4).exists():
                    break
                time.sleep(0.01)
            raise worker.Postponed("Rolled back.")

    perform(handler)
    assert job.percent == 25


@pytest.mark.django_db(transaction=True)
def test_the_sweeper_does_not_wait_for_a_row_that_is_locked(job, vocabulary, monkeypatch):
    sent, other = [], VectorSet.objects.create(vocabulary=vocabulary, encoder="a third")
    monkeypatch.setattr(dispatch, "enqueue", sent.append)
    VectorSet.objects.filter(pk__in=[job.pk, other.pk]).update(due_at=timezone.now() - timedelta(seconds=1))
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        cursor.execute("BEGIN; SELECT FROM vocabularies_vectorset WHERE id = %s FOR UPDATE", [job.pk])
        dispatch.sweep()
    assert sent == [other]
