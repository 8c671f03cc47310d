"""An adapted encoder's weights in Django's storage. Each project has its own copy, which goes with it."""

from functools import partial
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from reviewapp import storage
from reviewapp.vocabularies.models import Adaptation, VectorSet


def store(job: Adaptation, weights: bytes) -> str:
    """Returns their name. Unless the job gives it to a `VectorSet` as it ends, the sweep removes them."""
    return default_storage.save(_name_of_attempt(job.pk, job.lease), ContentFile(weights))


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return bytes(file.read())


def discard(vectors: VectorSet) -> None:
    if vectors.adapted:
        transaction.on_commit(partial(default_storage.delete, vectors.weights), robust=True)


def remove_leftovers() -> None:
    def wanted() -> set[str]:
        # In this order, so that a job which ends in between is among the one or the other.
        running = list(Adaptation.objects.filter(state=Adaptation.State.RUNNING).values_list("pk", "lease"))
        stored = set(VectorSet.objects.values_list("weights", flat=True))
        return stored | {_name_of_attempt(pk, lease) for pk, lease in running}

    storage.remove_leftovers("encoders/*", wanted)


def _name_of_attempt(pk: int, lease: UUID | None) -> str:
    # A worker that has lost its lease may still be writing, so each attempt has a name of its own.
    return f"encoders/{pk}-{lease}"
