from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.urls import reverse
from django.utils import timezone

from pipeline import vocabulary as values
from reviewapp.jobs.models import Job
from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.prepared import first, prepared
from reviewapp.projects.models import Project, Upload


class Vocabulary(models.Model):
    """One release. Its concepts never change."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="vocabularies")
    name = models.CharField(max_length=200)
    version = models.CharField(max_length=200, blank=True)
    credit = models.TextField(blank=True)
    checksum = models.CharField(max_length=64)
    """SHA-256 of the uploaded file."""
    encoder = models.CharField(max_length=200)
    """The encoder whose vectors new runs and searches use."""
    current = models.BooleanField(default=False)
    concept_count = models.PositiveIntegerField(default=0)
    name_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(current=True), name="one_current_vocabulary"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    @classmethod
    def current_in(cls, project: Project) -> "Vocabulary | None":
        return first(_current(project=project.pk))

    @property
    def vectors(self) -> "VectorSet | None":
        return self.vector_sets.filter(encoder=self.encoder).first()


@prepared
def _current(*, project: int) -> models.QuerySet[Vocabulary]:
    return Vocabulary.objects.filter(project=project, current=True)


class Concept(models.Model):
    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="concepts", db_index=False)
    code = models.TextField()
    name = models.TextField()
    synonyms = ArrayField(models.TextField(), default=list)
    alt_codes = ArrayField(models.TextField(), default=list)
    parents = ArrayField(models.TextField(), default=list)
    definition = models.TextField(blank=True)
    active = models.BooleanField(default=True)
    successors = ArrayField(models.TextField(), default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vocabulary", "code"], name="one_concept_a_code")]
        indexes = [
            # Serves the list of a concept's children.
            GinIndex(fields=["parents"], name="concept_by_parent")
        ]

    def __str__(self) -> str:
        return f"{self.code} |{self.name}|"

    @classmethod
    def of(cls, vocabulary: Vocabulary, concept: values.Concept) -> "Concept":
        return cls(
            vocabulary=vocabulary,
            code=concept.code,
            name=concept.name,
            synonyms=list(concept.synonyms),
            alt_codes=list(concept.alt_codes),
            parents=list(concept.parents),
            definition=concept.definition,
            active=concept.active,
            successors=list(concept.successors),
        )

    def as_value(self) -> values.Concept:
        return values.Concept(
            self.code,
            self.name,
            tuple(self.synonyms),
            tuple(self.alt_codes),
            tuple(self.parents),
            self.definition,
            self.active,
            tuple(self.successors),
        )


class Term(models.Model):
    """What search matches: a usable concept's name or code, or a word that some name contains."""

    class Kind(models.IntegerChoices):
        CODE = 0
        NAME = 1
        SYNONYM = 2
        OTHER_CODE = 3
        WORD = 4

    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="terms", db_index=False)
    kind = models.PositiveSmallIntegerField(choices=Kind)
    key = models.TextField(db_collation="C")
    text = models.TextField(blank=True)
    code = models.TextField(blank=True)
    words = SearchVectorField(null=True)
    lineage = ArrayField(models.TextField(), default=list)

    class Meta:
        indexes = [
            # Serves exact and prefix matches.
            models.Index(fields=["vocabulary", "key"], name="term_by_key"),
            # Serves names that contain all of a query's words.
            GinIndex(fields=["words"], name="term_by_words"),
            # Serves misspelt words.
            GinIndex(
                fields=["key"],
                opclasses=["gin_trgm_ops"],
                condition=models.Q(kind=4),
                name="term_by_spelling",
            ),
        ]


class VectorSet(Job):
    """A vocabulary's names under one encoder, and the job of embedding them.

    The vectors have a table of their own. Its index then holds no other vocabulary's rows, which
    would silently shorten menus, and it is written once and dropped whole.
    """

    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="vector_sets")
    encoder = models.CharField(max_length=200)
    dimension = models.PositiveSmallIntegerField(default=0)
    reused = models.PositiveIntegerField(default=0)
    """Names whose vectors were copied from another release."""

    class Meta(Job.Meta):
        constraints = [models.UniqueConstraint(fields=["vocabulary", "encoder"], name="one_set_an_encoder")]

    @property
    def queue(self) -> WorkerQueue:
        return WorkerQueue.ENCODING

    @property
    def ready(self) -> bool:
        return self.state == self.State.DONE

    @property
    def table(self) -> str:
        return f"vectors_{self.pk}"


class VocabularyUpload(Upload):
    project = models.ForeignKey(Project, models.CASCADE, related_name="vocabulary_uploads")
    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="uploads", null=True, blank=True)
    """Set once the import has succeeded."""
    version = models.CharField(max_length=200, blank=True)
    """Empty takes the version that the file states."""
    credit = models.TextField(blank=True)

    def get_absolute_url(self) -> str:
        page = "vocabularies:preview" if self.waiting else "vocabularies:upload_report"
        return reverse(page, args=[self.project_id, self.pk])
