"""Which release a project uses, and under which encoder."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.jobs import dispatch
from reviewapp.jobs.models import Job
from reviewapp.projects.access import Can, lock_project, log, require
from reviewapp.projects.checks import check_fields
from reviewapp.vocabularies.models import Adaptation, VectorSet, Vocabulary


@transaction.atomic
def use_release(*, user: User, vocabulary: Vocabulary) -> None:
    require(user, vocabulary.project, Can.MANAGE)
    install(vocabulary)
    log(user, vocabulary.project, f"moved the project to {vocabulary}")


@transaction.atomic
def retry_embedding(*, user: User, vocabulary: Vocabulary) -> None:
    require(user, vocabulary.project, Can.MANAGE)
    _embed(vocabulary)
    log(user, vocabulary.project, f"retried the embedding of {vocabulary}")


@transaction.atomic
def change_encoder(*, user: User, vocabulary: Vocabulary, encoder: str) -> None:
    """The earlier encoder's vectors stay, for the runs that used them and for changing back."""
    require(user, vocabulary.project, Can.VIEW)
    if not user.is_superuser:
        raise PermissionDenied("Only an administrator can change the encoder, since the server downloads it.")
    vocabulary.encoder = encoder.strip()
    check_fields(vocabulary, "encoder")
    vocabulary.save(update_fields=["encoder"])
    _embed(vocabulary)
    log(user, vocabulary.project, f"changed the encoder of {vocabulary} to {vocabulary.encoder}")


@transaction.atomic
def use_adapted_encoder(*, user: User, vocabulary: Vocabulary) -> None:
    """Adapt the encoder unless that is done, or try again. It goes into use if it is better."""
    require(user, vocabulary.project, Can.MANAGE)
    vocabulary.adapts = True
    vocabulary.save(update_fields=["adapts"])
    _embed(vocabulary)
    log(user, vocabulary.project, f"asked for the encoder to be adapted to {vocabulary}")


@transaction.atomic
def use_stock_encoder(*, user: User, vocabulary: Vocabulary) -> None:
    """An adaptation that has not begun is put aside. Adapted vectors stay, for their runs and learners."""
    require(user, vocabulary.project, Can.MANAGE)
    vocabulary.adapts = False
    vocabulary.save(update_fields=["adapts"])
    Adaptation.objects.filter(stock__vocabulary=vocabulary, state=Job.State.QUEUED).update(
        state=Job.State.WAITING
    )
    log(user, vocabulary.project, f"chose the stock encoder for {vocabulary}")


def install(vocabulary: Vocabulary) -> None:
    """Make a release current and see to its vectors, inside the caller's transaction."""
    project = lock_project(vocabulary.project_id)
    project.vocabularies.filter(current=True).update(current=False)
    vocabulary.current = True
    vocabulary.save(update_fields=["current"])
    _embed(vocabulary)


def queue_adaptation(stock: VectorSet) -> None:
    """Once the stock vectors are ready. The caller holds their row's lock."""
    waiting = Adaptation.objects.filter(stock=stock, stock__vocabulary__adapts=True, state=Job.State.WAITING)
    if stock.ready:
        _queue(waiting)


def _embed(vocabulary: Vocabulary) -> None:
    """Queue whatever the release's vectors lack, and whatever has failed."""
    # Locked, so that an embedding which ends just now cannot miss the adaptation that waits for it.
    stock, _ = VectorSet.objects.select_for_update(no_key=True).get_or_create(
        vocabulary=vocabulary, encoder=vocabulary.encoder, weights="", defaults={"state": Job.State.WAITING}
    )
    unfinished = VectorSet.objects.filter(state__in=[Job.State.WAITING, Job.State.FAILED])
    _queue(unfinished.filter(pk=stock.pk))
    if vocabulary.adapts:
        Adaptation.objects.get_or_create(stock=stock, defaults={"state": Job.State.WAITING})
        queue_adaptation(stock)
        _queue(Adaptation.objects.filter(stock=stock, state=Job.State.FAILED))
        _queue(unfinished.filter(vocabulary=vocabulary, encoder=stock.encoder).exclude(weights=""))


def _queue(jobs: QuerySet[VectorSet] | QuerySet[Adaptation]) -> None:
    found: list[Job] = list(jobs)
    jobs.update(
        state=Job.State.QUEUED, error="", attempts=0, progress=0, due_at=timezone.now(), finished_at=None
    )
    for job in found:
        dispatch.enqueue(job)
