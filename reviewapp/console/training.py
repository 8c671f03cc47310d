"""Training and calibrating without a browser. What an earlier command began is not done again."""

from reviewapp.accounts.models import User
from reviewapp.console.headless import wait_for_job
from reviewapp.errors import UserError
from reviewapp.learning import calibrations
from reviewapp.projects.models import Project
from reviewapp.stack.terminal import say
from reviewapp.training import versions
from reviewapp.training.context import current_vectors


def train_on_everything(user: User, project: Project) -> None:
    if version := project.learners.filter(in_use=True, adapted=current_vectors(project).adapted).first():
        say("Using the learner that an earlier command trained on these documents.")
    else:
        version = versions.under_way(project) or versions.request_training(
            user=user, project=project, on_everything=True
        )
        wait_for_job(version, "Training the learner")
        if not version.in_use:
            raise UserError(version.reason)
    say(
        f"Trained on {version.documents:,} documents and {version.mentions:,} mentions "
        f"in {version.seconds:.1f} seconds."
    )


def calibrate(user: User, project: Project) -> None:
    fit = calibrations.current(project)
    if not fit or fit.adapted != current_vectors(project).adapted:
        fit = calibrations.under_way(project) or calibrations.request_fit(user=user, project=project)
        wait_for_job(fit, "Calibrating trust")
    if not fit.trust_model:
        raise UserError(calibrations.too_little(fit))
    say(f"Calibrated trust on {fit.outcomes:,} records, each scored by a learner that had not seen its text.")
