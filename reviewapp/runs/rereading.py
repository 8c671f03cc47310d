"""Reading a run's open documents again, with what has been learned since.

A run is frozen, so a re-read is a new run. It keeps the old one's models, prompts and examples, which lets
it reuse their replies. People go on with the old run until the new one has finished: see `handover`.
"""

from dataclasses import replace

from django.db import transaction
from django.db.models import Q

from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.learning import calibrations, rulings
from reviewapp.learning.models import Version
from reviewapp.projects.access import Can, lock_project, log, require
from reviewapp.projects.models import Document
from reviewapp.review.assignments import is_complete
from reviewapp.review.wordings import latest_decision_id
from reviewapp.runs import scheduling, services
from reviewapp.runs.models import CONFIG, Handover, Run, Work


@transaction.atomic
def reread(*, user: User, run: Run) -> Run:
    """With today's memory, and the learner that is in use."""
    require(user, run.project, Can.MANAGE)
    lock_project(run.project_id)
    run = Run.objects.get(pk=run.pk)  # An erasure may have taken an example out of it meanwhile.
    if not run.active:
        raise UserError(f"{run} is not the active run, so nobody is reviewing it.")
    scheduling.refuse_if_busy(run.corpus)
    withdraw(user, run)
    if (again := begin(user, run)) is None:
        raise UserError(f"Every document of run {run.number} is complete.")
    return again


def begin(user: User, run: Run) -> Run | None:
    """None if no document is open. The caller has checked permission, and holds the project's lock."""
    project, earlier = run.project, Handover.objects.filter(run=run).first()
    origin = earlier.origin if earlier else run
    scope = origin.work.filter(stored=True) if origin.state == Run.State.CANCELLED else origin.work.all()
    documents = Document.objects.filter(~is_complete(), pk__in=scope.values("document"))
    if not documents.exists():
        return None
    config = replace(run.config, learner=Version.number_in_use(project))
    # A run that only the learner read would otherwise be left with no reader.
    config = config if config.reader or config.learner else replace(config, lexicon=True)
    kept = ("project", "corpus", "vocabulary", "vectors", "split", "rule", "every_verdict")
    again = Run.objects.create(
        **{name: getattr(run, name) for name in kept},
        **calibrations.for_run(project, config),
        number=services.next_number(project),
        configuration=CONFIG.dump_python(config, mode="json"),
        last_decision=latest_decision_id(project),
        last_ruling=rulings.latest_id(project),
        active=False,
        started_by=user,
    )
    Handover.objects.create(run=again, replaces=run, origin=origin, state=Handover.State.WAITING)
    services.plan(again, documents)
    log(user, project, f"started run {again.number}, to re-read the open documents of run {run.number}")
    scheduling.advance(again)
    return again


def withdraw(user: User, run: Run) -> None:
    """Give up the re-reads of a run that have not taken over, since they are out of date."""
    for handover in run.rereads.filter(held=None).select_related("run"):
        scheduling.stop(handover.run)
        handover.delete()
        log(user, run.project, f"withdrew run {handover.run.number}, a re-read of run {run.number}")


@transaction.atomic
def read_reopened(document_id: int) -> None:
    """A document that a re-read passed over as complete needs records again once it no longer is."""
    in_review = Q(active=True) | Q(handover__held=None)
    rereads = Run.objects.filter(in_review, handover__origin__work__document=document_id)
    for run in rereads.order_by("pk"):
        scheduling.lock(run)
        _, new = run.work.get_or_create(document_id=document_id, defaults={"state": Work.State.WAITING})
        if new and run.state != Run.State.CANCELLED:
            scheduling.go_on(run)
