"""Which release a project uses, and under which encoder."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.jobs import dispatch
from reviewapp.projects.access import Can, lock_project, log, require
from reviewapp.projects.checks import check_fields
from reviewapp.vocabularies.models import VectorSet, Vocabulary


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


def install(vocabulary: Vocabulary) -> None:
    """Make a release current and see to its vectors, inside the caller's transaction."""
    project = lock_project(vocabulary.project_id)
    project.vocabularies.filter(current=True).update(current=False)
    vocabulary.current = True
    vocabulary.save(update_fields=["current"])
    _embed(vocabulary)


def _embed(vocabulary: Vocabulary) -> None:
    vectors, new = vocabulary.vector_sets.get_or_create(encoder=vocabulary.encoder)
    retried = VectorSet.objects.filter(pk=vectors.pk, state=VectorSet.State.FAILED).update(
        state=VectorSet.State.QUEUED,
        error="",
        attempts=0,
        progress=0,
        due_at=timezone.now(),
        finished_at=None,
    )
    if new or retried:
        dispatch.enqueue(vectors)
