import uuid
from functools import cached_property

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.core.files import File
from django.db import models
from django.db.models import Q
from django.db.models.functions import MD5, Coalesce, Upper
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from pipeline.attribute import Attribute, Cue
from pipeline.formats import Report
from pipeline.formats.problem_file import FiledReport
from pipeline.formats.source import Choices
from reviewapp.jobs import lanes
from reviewapp.jobs.models import Job
from reviewapp.tallies import Tallied, Tally

REPORT = TypeAdapter(Report)
ATTRIBUTES = TypeAdapter(tuple[Attribute, ...])
CUES = TypeAdapter(tuple[Cue, ...])
_METADATA_NAMES = "jsonb_path_query_array(metadata, '$.keyvalue().key')"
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


class Corpus(models.Model):
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="own_corpora", related_query_name="corpora"
    )
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("projects:corpus", args=[self.project_id, self.pk])


class Document(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents", db_index=False)
    key = models.TextField()
    """The id that the document has in its file."""
    text = models.TextField()
    """Never changes: every offset in the database points into it."""
    metadata = models.JSONField(default=dict)
    gold = models.JSONField(null=True, blank=True)
    """`[{"spans", "codes", "denied", "label", "attributes"}, ...]`, or null where the file gave no gold."""
    given = models.JSONField(null=True, blank=True)
    """By the id of an entity type: each mention's segments, for a run that is given its mentions."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corpus", "key"], name="one_document_a_key"),
            Tallied(
                name="projects_documenttally", by={"corpus_id": "corpus_id", "with_gold": "gold IS NOT NULL"}
            ),
            Tallied(name="projects_metadatatally", by={"corpus_id": "corpus_id", "names": _METADATA_NAMES}),
        ]
        indexes = [
            # Serves a corpus's pages, and counts without reading any text.
            models.Index(fields=["corpus", "id"], name="document_by_corpus"),
            # Serves the copies of a text.
            models.Index(MD5("text"), name="document_by_digest"),
            # Serves `icontains`.
            GinIndex(
                OpClass(Upper("text"), name="gin_trgm_ops"),
                OpClass(Upper("key"), name="gin_trgm_ops"),
                name="document_by_trigram",
            ),
        ]

    def __str__(self) -> str:
        return self.key


class DocumentTally(Tally):
    corpus = models.ForeignKey(
        Corpus, models.DO_NOTHING, related_name="document_tallies", db_constraint=False
    )
    with_gold = models.BooleanField()


class MetadataTally(Tally):
    """Documents, by the list of names in their metadata."""

    corpus = models.ForeignKey(Corpus, models.DO_NOTHING, related_name="+", db_constraint=False)
    names = models.JSONField()


class Upload(Job):
    """Uploaded files, and the job of importing them. The files are kept only until it ends."""

    project: "models.ForeignKey[Project, Project]"
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    """What the corpus or vocabulary is to be called."""
    files = models.JSONField()
    """`[{"name", "size", "stored_as"}, ...]`"""
    columns = models.JSONField(default=dict)
    """`{role: heading}` where the lead overruled the guess. An empty heading says that there is none."""
    sheet = models.CharField(max_length=200, blank=True)
    """The sheet of a workbook to read. Empty takes the likeliest."""
    has_header = models.BooleanField(default=True)
    report_data = models.JSONField(default=dict)
    problems_file = models.FileField(upload_to="imports", blank=True)
    """Every problem, as CSV. The report lists only the first."""

    class Meta(Job.Meta):
        abstract = True

    def __str__(self) -> str:
        return self.files[0]["name"] if len(self.files) == 1 else f"{len(self.files):,} files"

    @property
    def waiting(self) -> bool:
        """Its lead has yet to confirm the preview."""
        return self.state == self.State.WAITING

    @property
    def choices(self) -> Choices:
        return Choices(self.columns, self.sheet, self.has_header, self.project.language)

    def choose(self, choices: Choices) -> None:
        self.columns, self.sheet, self.has_header = dict(choices.columns), choices.sheet, choices.has_header

    @property
    def report(self) -> Report:
        return REPORT.validate_python(self.report_data)

    def finish_with(self, report: FiledReport, error: str = "", **fields: object) -> None:
        self.progress = self.total
        self.problems_file.save(f"{uuid.uuid4().hex}.csv", File(report.csv()), save=False)
        fields["problems_file"] = self.problems_file.name
        try:
            self.finish(error, report_data=REPORT.dump_python(report, mode="json"), **fields)
        except BaseException:
            self.problems_file.delete(save=False)
            raise


class CorpusUpload(Upload):
    lane = lanes.CORPUS_IMPORTS

    project = models.ForeignKey(Project, models.CASCADE, related_name="corpus_uploads")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="uploads", null=True, blank=True)
    """A new corpus exists only once its import has succeeded."""
    label = models.CharField(max_length=100, blank=True)
    """The one entity type whose mentions are kept. Empty keeps all."""
    code_column = models.CharField(max_length=200, blank=True, default="", db_default="")
    """In whole-text coding: the column that has each text's codes."""
    limit = models.PositiveIntegerField(null=True, blank=True)
    as_corrections = models.BooleanField(default=False)
    """Whether marked mentions become decisions, rather than gold."""
    as_proposals = models.BooleanField(default=False, db_default=False)
    """Whether they are another system's predictions, and become a run's records."""
    system = models.CharField(max_length=200, blank=True, default="", db_default="")
    """That system's name. By default the file gives it, or else has it as its own name."""
    score_column = models.CharField(max_length=200, blank=True, default="", db_default="")
    """Beside `code_column`: how sure that system was."""
    proposals = models.PositiveIntegerField(default=0, db_default=0)
    added = models.PositiveIntegerField(default=0)
    known = models.PositiveIntegerField(default=0)
    """Documents that the corpus already had, with the same text."""
    gold_mentions = models.PositiveIntegerField(default=0)
    corrections = models.PositiveIntegerField(default=0)
    completed = models.PositiveIntegerField(default=0)
    """Documents in which the import marked text complete."""

    def get_absolute_url(self) -> str:
        return reverse(
            "projects:preview" if self.waiting else "projects:corpus_upload", args=[self.project_id, self.pk]
        )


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
