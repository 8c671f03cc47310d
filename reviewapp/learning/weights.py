"""A learner's weights in Django's storage."""

import tempfile
from functools import lru_cache, partial

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from pipeline.learning.learner import Learner
from reviewapp.errors import UserError
from reviewapp.learning.models import Version
from reviewapp.projects.models import Project

KEPT_UNUSED = 3


def save(version: Version, learner: Learner) -> str:
    """Returns the name under which they are stored. The caller writes it to the row."""
    with tempfile.TemporaryFile() as file:
        learner.save(file)
        return default_storage.save(f"learners/{version.project_id}/{version.number}", File(file))


@lru_cache(maxsize=2)
def load(project: Project, number: int) -> Learner | None:
    """Weights never change, so a worker keeps them between jobs. Number 0 is no learner."""
    if not number:
        return None
    version = project.learners.only("number", "weights").get(number=number)
    if not (version.weights and version.weights.storage.exists(version.weights.name)):
        raise UserError(
            f"The weights of {str(version).lower()} are gone. Choose another version, or use none."
        )
    with version.weights.open("rb") as file:
        return Learner.load(file)


def discard(version: Version) -> None:
    if name := version.weights.name:
        Version.objects.filter(pk=version.pk).update(weights="")
        transaction.on_commit(partial(default_storage.delete, name), robust=True)


def prune(project: Project) -> None:
    """Of the versions that were never used, only the newest keep their weights."""
    unused = project.learners.filter(ever_used=False)
    for version in unused.exclude(weights="").only("weights").order_by("-number")[KEPT_UNUSED:]:
        if unused.filter(pk=version.pk).update(weights=""):
            version.weights.delete(save=False)
