"""An experiment's batches run one at a time and in order, so that each finds the last one's text cached."""

from django.db import transaction
from django.utils import timezone

from reviewapp.consistency.models import Batch, Experiment
from reviewapp.jobs import dispatch


def lock(experiment: Experiment) -> None:
    """Hold the experiment until the transaction ends, and read what a lead may have changed."""
    held = Experiment.objects.select_for_update(no_key=True)
    experiment.refresh_from_db(fields=["state", "trouble"], from_queryset=held)


def enter(experiment: Experiment, state: Experiment.State, trouble: str = "") -> None:
    experiment.state, experiment.trouble = state, trouble
    experiment.finished_at = timezone.now() if state == Experiment.State.FINISHED else None
    experiment.save(update_fields=["state", "trouble", "finished_at"])


@transaction.atomic(savepoint=False)
def advance(experiment: Experiment) -> None:
    """Queue the next batch, or end the experiment if none is left."""
    lock(experiment)
    if experiment.state != Experiment.State.RUNNING:
        return
    following = experiment.batches.exclude(state=Batch.State.DONE).order_by("pk").first()
    if following is None:
        enter(experiment, Experiment.State.FINISHED)
    elif following.state == Batch.State.FAILED:
        enter(experiment, Experiment.State.FAILED, following.error)
    elif following.state == Batch.State.WAITING:
        following.state, following.due_at = Batch.State.QUEUED, timezone.now() + dispatch.RESEND_AFTER
        following.save(update_fields=["state", "due_at"])
        dispatch.enqueue(following)


@transaction.atomic
def set_aside(batch: Batch) -> None:
    """The batch goes to the back of the queue or, in a cancelled experiment, waits to be resumed."""
    lock(batch.experiment)
    batch.update_leased(state=Batch.State.WAITING, lease=None, attempts=0)
    advance(batch.experiment)


def batch_ended(batch: Batch) -> None:
    advance(batch.experiment)
