from django.conf import settings
from django.db import models
from django.urls import reverse

from reviewapp.jobs.models import Job


class Erasure(Job):
    """The job of deleting something for good. It outlives that thing, so it has its id and no foreign key."""

    class Kind(models.TextChoices):
        DOCUMENT = "document"
        CORPUS = "corpus"
        PROJECT = "project"

    handler = "reviewapp.erasure.erasing.erase"

    kind = models.CharField(max_length=8, choices=Kind)
    target = models.BigIntegerField()
    in_project = models.BigIntegerField()
    name = models.TextField()
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    consequences = models.JSONField(default=list)
    """A sentence for each thing that went with it."""

    def __str__(self) -> str:
        return f"the {self.kind} “{self.name}”"

    def get_absolute_url(self) -> str:
        return reverse("erasure:detail", args=[self.pk])
