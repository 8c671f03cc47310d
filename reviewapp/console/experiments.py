"""Following an experiment without a browser."""

import time
from contextlib import suppress

from reviewapp.accounts.models import User
from reviewapp.consistency import services, status
from reviewapp.consistency.models import Experiment
from reviewapp.console.headless import progress_bar
from reviewapp.errors import UserError
from reviewapp.stack.terminal import say

_POLL_SECONDS = 1.0
_PATIENCE_SECONDS = 300


def finish(user: User, experiment: Experiment) -> None:
    """Resume it if need be, and wait for its end. If the wait is broken off, the experiment is cancelled."""
    if experiment.state in (Experiment.State.CANCELLED, Experiment.State.FAILED):
        services.resume(user=user, experiment=experiment)
    try:
        _wait(experiment)
    except (KeyboardInterrupt, UserError):
        with suppress(UserError):
            services.cancel(user=user, experiment=experiment)
        raise
    if experiment.state != Experiment.State.FINISHED:
        raise UserError(f"{experiment} stopped. {experiment.trouble or 'It was cancelled.'}")


def _wait(experiment: Experiment) -> None:
    unhindered, told = time.monotonic(), ""
    with progress_bar("Asking the models") as show:
        while experiment.state == Experiment.State.RUNNING:
            if not experiment.trouble:
                unhindered = time.monotonic()
            elif time.monotonic() - unhindered > _PATIENCE_SECONDS:
                raise UserError(f"Gave up after {_PATIENCE_SECONDS // 60} minutes. {experiment.trouble}")
            elif experiment.trouble != told:
                say(f"Waiting. {experiment.trouble}")
            told = experiment.trouble
            time.sleep(_POLL_SECONDS)
            experiment.refresh_from_db(fields=["state", "trouble", "finished_at"])
            so_far = status.progress(experiment)
            show(so_far.calls, so_far.expected)
