from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse

from reviewapp.jobs.models import Job
from reviewapp.projects.models.projects import Project


class Erasure(Job):
    """The job of deleting something for good. It outlives that thing, so it has its id and no foreign key."""

    class Kind(models.TextChoices):
        DOCUMENT = "document"
        CORPUS = "corpus"
        PROJECT = "project"
        TYPE = "type"

    kind = models.CharField(max_length=8, choices=Kind)
    target = models.BigIntegerField()
    in_project = models.BigIntegerField()
    name = models.TextField()
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    consequences = models.JSONField(default=list)
    """A sentence for each thing that went with it."""

    class Meta(Job.Meta):
        db_table = "erasure_erasure"

    def __str__(self) -> str:
        return f"the {self.kind} “{self.name}”"

    def get_absolute_url(self) -> str:
        return reverse("erasure:detail", args=[self.pk])

    @classmethod
    def owner_id(cls) -> models.Expression:
        first_type = Project.objects.filter(pk=models.OuterRef("in_project")).values("first_type")
        return Coalesce(models.Subquery(first_type), "in_project", output_field=models.BigIntegerField())
