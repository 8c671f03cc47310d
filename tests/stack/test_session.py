"""`running_stack`, as a headless command uses it."""

import os
import signal

from tests.stack.probes import survivors

# Python itself ends by the signal when code given as a string is interrupted.
INTERRUPTED = (130, -signal.SIGINT)
JOB = """
import time
from reviewapp.accounts.models import User
from reviewapp.stack.application import served_queues
from reviewapp.stack.session import running_stack

with running_stack(models=False):
    print(User.objects.count(), *sorted(served_queues(seconds=2)), flush=True)
    time.sleep(600)
"""


def test_a_headless_stack_has_only_what_a_job_needs_and_ends_with_its_last_user(idle):
    def job():
        return idle.spawn("shell", "--verbosity=0", "--command", JOB, start_new_session=True)

    with job() as first, job() as second:
        try:
            served = "0 control encoding files training\n"
            assert first.stdout.readline() == second.stdout.readline() == served
            workers = {"worker-control", "worker-encoding", "worker-files", "worker-training", "beat"}
            assert set(idle.board.started()) == workers | {"postgres", "redis"}
            family = idle.processes()

            os.killpg(first.pid, signal.SIGINT)
            assert first.wait(timeout=60) in INTERRUPTED
            assert idle.leader("postgres")

            os.killpg(second.pid, signal.SIGINT)
            assert second.wait(timeout=120) in INTERRUPTED
            assert survivors(family) == []
        finally:
            first.kill()
            second.kill()


def test_a_job_that_needs_a_model_is_refused_on_an_instance_without_one(idle):
    job = "from reviewapp.stack.session import running_stack\nwith running_stack(models=True): pass"
    assert "has no language model" in idle.holdback("shell", "--command", job, check=False).stderr
    assert not idle.home.path.exists()
