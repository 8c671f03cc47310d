from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.text import slugify
from pydantic import TypeAdapter

from pipeline.formats.writers.registry import Format
from reviewapp.exports.options import Options
from reviewapp.jobs.models import Job
from reviewapp.projects.models import Project

OPTIONS = TypeAdapter(Options)


class Export(Job):
    """A named snapshot, and the job of writing it. Once it is done, neither it nor its files change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports", db_index=False)
    name = models.CharField(max_length=100)
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    asked = models.JSONField()

    # Set when it is done.
    taken_at = models.DateTimeField(null=True, blank=True)
    last_decision = models.BigIntegerField(default=0)
    """The snapshot knows every decision up to this id, and none after it."""
    stored_in = models.TextField(blank=True)
    """The folder in Django's storage."""
    files = models.JSONField(default=list)
    """`[{"name", "bytes", "sha256", ...}, ...]`: the data, then the manifest and the card."""
    manifest = models.JSONField(default=dict)
    withdrawn = models.BooleanField(default=False, db_default=False)
    """Its files went when a document was deleted, and its state is "failed"."""

    class Meta(Job.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_export_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("exports:detail", args=[self.project_id, self.pk])

    @cached_property
    def options(self) -> Options:
        return OPTIONS.validate_python(self.asked)

    @property
    def ready(self) -> bool:
        return self.state == self.State.DONE

    @property
    def may_hold_text(self) -> bool:
        if self.ready and self.options.format is Format.NATIVE:
            # Release 0.1.0 wrote no such key, and left documents' words on the menus of every native export.
            return bool(self.manifest.get("holds_text", True))
        return self.options.text

    @property
    def slug(self) -> str:
        return slugify(self.name, allow_unicode=True)[:60] or f"export-{self.pk}"

    @property
    def size(self) -> int:
        return sum(file["bytes"] for file in self.files)

    @property
    def data_files(self) -> list[dict[str, Any]]:
        return [file for file in self.files if "rows" in file]
