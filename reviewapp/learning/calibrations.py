"""Asking for a trust model, and finding the one that new runs get."""

from typing import Any

from django.db import transaction

from pipeline.config import Config
from pipeline.learning.trust import FEWEST_DOCUMENTS, FEWEST_RECORDS
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.jobs import dispatch
from reviewapp.jobs.models import Job
from reviewapp.learning.models import Calibration
from reviewapp.projects.access import Can, lock_project, log, require
from reviewapp.projects.models import Project
from reviewapp.runs.trust import TRUST_MODEL


def under_way(project: Project) -> Calibration | None:
    return project.calibrations.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).first()


def current(project: Project) -> Calibration | None:
    """The newest fit that ran to its end. It has no model if it found too little to go on."""
    return project.calibrations.filter(state=Job.State.DONE).order_by("pk").last()


def too_little(fit: Calibration) -> str:
    """Why a fit ended without a model."""
    return (
        f"Trust could not be calibrated on {fit.outcomes:,} records. It needs {FEWEST_RECORDS} from complete "
        f"text or closed audits, with right and wrong ones in {FEWEST_DOCUMENTS} documents each."
    )


def for_run(project: Project, config: Config) -> dict[str, Any]:
    """The trust fields of a new run."""
    stored = fit.trust_model if (fit := current(project)) else None
    covered = bool(stored) and TRUST_MODEL.validate_python(stored).covers(config)
    return {"calibrated": covered, "trust_model": stored if covered else None}


@transaction.atomic
def request_fit(*, user: User, project: Project) -> Calibration:
    require(user, project, Can.MANAGE)
    lock_project(project.pk)
    if under_way(project):
        raise UserError("Trust is being calibrated already.")
    log(user, project, "asked for trust to be calibrated")
    return _queue(user, project)


def renew(user: User, project: Project) -> None:
    """Another learner gives other evidence, so a project that has calibrated before does so again."""
    if current(project) and not under_way(project):
        _queue(user, project)


def _queue(user: User, project: Project) -> Calibration:
    job = project.calibrations.create(requested_by=user)
    dispatch.enqueue(job)
    return job
