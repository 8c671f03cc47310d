"""Uploaded files, and the jobs that import them."""

import uuid

from django.conf import settings
from django.core.files import File
from django.db import models
from django.urls import reverse
from pydantic import TypeAdapter

from pipeline.formats import Report
from pipeline.formats.problem_file import FiledReport
from pipeline.formats.source import Choices
from reviewapp.jobs import lanes
from reviewapp.jobs.models import Job
from reviewapp.projects.models.corpora import Corpus
from reviewapp.projects.models.projects import Project

REPORT = TypeAdapter(Report)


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
