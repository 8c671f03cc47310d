"""A project with its entity types, its people, and what it keeps a log of."""

from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from pipeline.attribute import Attribute, Cue

if TYPE_CHECKING:
    from reviewapp.projects.models.corpora import Corpus

ATTRIBUTES = TypeAdapter(tuple[Attribute, ...])
CUES = TypeAdapter(tuple[Cue, ...])
HOTTEST = 2
"""The highest temperature that a model may be asked at."""


class Role(models.TextChoices):
    LEAD = "lead", "Lead"
    ANNOTATOR = "annotator", "Annotator"
    SCIENTIST = "scientist", "Data scientist"


class Colour(models.TextChoices):
    """Of an entity type."""

    BLUE = "blue"
    ORANGE = "orange"
    TEAL = "teal"
    PINK = "pink"
    PURPLE = "purple"
    GREEN = "green"
    BROWN = "brown"
    GREY = "grey"


class Project(models.Model):
    """A project, seen from one of its entity types. Most projects have one type, and so one row.

    Each further type is a row of its own, with its own vocabulary, runs, decisions, learners and audits,
    and its own id in addresses. The first row, the `home`, also holds what the types share.
    """

    SHARED = (
        "name",
        "reader_model",
        "reading_temperature",
        "second_model",
        "judge_model",
        "language",
        "whole_text",
        "shown_columns",
        "codes_new_documents",
    )
    """The fields that are the same in every type's row."""

    first_type = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    """Null in the first type's own row."""
    type_name = models.CharField("name of the type", max_length=100, blank=True, default="", db_default="")
    """Empty only where the project has one type."""
    colour = models.CharField(
        max_length=10, choices=Colour, default=Colour.BLUE, db_default=Colour.BLUE.value
    )
    name = models.CharField(max_length=100)
    entity = models.CharField("what to look for", max_length=300)
    guidelines = models.TextField(blank=True)
    branches = ArrayField(models.TextField(), default=list, blank=True)
    """Codes that answers must be or descend from. Empty allows the whole vocabulary."""
    reader_model = models.CharField(max_length=200, blank=True)
    """Empty means that runs call no model."""
    reading_temperature = models.FloatField(default=0.0, db_default=0.0)
    second_model = models.CharField(max_length=200, blank=True)
    judge_model = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=2, default="en", db_default="en")
    whole_text = models.BooleanField(default=False, db_default=False)
    """Each document is one record."""
    shown_columns = ArrayField(models.TextField(), default=list, db_default=[], blank=True)
    """The metadata that reviewers see beside the text."""
    codes_new_documents = models.BooleanField(default=False, db_default=False)
    """Documents that are added to a corpus are coded by its active runs, without anybody asking."""
    stored_attributes = models.JSONField(default=list, db_default=[], blank=True)
    stored_cues = models.JSONField(default=list, db_default=[], blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("projects:overview", args=[self.pk])

    @property
    def home_id(self) -> int:
        return self.first_type_id or self.pk

    @property
    def home(self) -> "Project":
        """The row that has the corpora, the invitations, the exports and the activity."""
        return self.first_type or self

    @property
    def types(self) -> models.QuerySet["Project"]:
        """The rows of all the project's entity types, this one included, oldest first."""
        return Project.objects.filter(Q(pk=self.home_id) | Q(first_type=self.home_id)).order_by("pk")

    @cached_property
    def other_types(self) -> list["Project"]:
        return list(self.types.exclude(pk=self.pk)) if self.type_name else []

    @property
    def corpora(self) -> "models.Manager[Corpus]":
        return self.home.own_corpora

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return ATTRIBUTES.validate_python(self.stored_attributes)

    @property
    def cues(self) -> tuple[Cue, ...]:
        return CUES.validate_python(self.stored_cues)


class Membership(models.Model):
    """A member has a row for each of the project's entity types, all with the same role."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]


class Invitation(models.Model):
    """A link that admits one person. The row goes when the link is used or revoked."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=100, blank=True)
    """Whom the lead meant it for."""
    token_hash = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class WorkedExample(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="examples")
    text = models.TextField()
    mentions = models.JSONField(default=list)
    """`[{"spans": [[start, end], ...], "denied": false}, ...]`, in the order of the text."""

    class Meta:
        ordering = ["pk"]


class LastNumber(models.Model):
    """The highest number that the project has given to a run, an audit or an experiment."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=20)
    number = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_last_number_a_kind")]


class Event(models.Model):
    """Who changed or exported what."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    action = models.TextField()
    """Completes a sentence that starts with the actor: "started run 3"."""
    at = models.DateTimeField(default=timezone.now)
