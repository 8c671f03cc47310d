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
    adapts = models.BooleanField(default=False, db_default=False)
    """Whether the encoder is to be adapted to this release, and used if that makes it better."""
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
        """The adapted ones once they are ready, if they are wanted. Otherwise the stock ones."""
        stock = self.stock_vectors
        return stock.of_kind(adapted=True) if stock and self.adapts else stock

    @property
    def stock_vectors(self) -> "VectorSet | None":
        return self.vector_sets.filter(encoder=self.encoder, weights="").first()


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
    weights = models.CharField(max_length=200, blank=True, default="", db_default="")
    """The stored file of an adapted encoder. Empty for the stock encoder."""
    weights_digest = models.CharField(max_length=64, blank=True, default="", db_default="")
    """Its SHA-256, which is the same for every project's copy."""
    dimension = models.PositiveSmallIntegerField(default=0)
    reused = models.PositiveIntegerField(default=0)
    """Names whose vectors were copied from another release."""

    class Meta(Job.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["vocabulary", "encoder", "weights_digest"], name="one_set_an_encoder"
            )
        ]

    @property
    def queue(self) -> WorkerQueue:
        return WorkerQueue.ENCODING

    @property
    def ready(self) -> bool:
        return self.state == self.State.DONE

    @property
    def table(self) -> str:
        return f"vectors_{self.pk}"

    @property
    def adapted(self) -> bool:
        return bool(self.weights)

    def of_kind(self, *, adapted: bool, ready: bool = True) -> "VectorSet":
        """The stock or adapted vectors of this release and encoder, or these where there are none."""
        if adapted == self.adapted:
            return self
        others = VectorSet.objects.filter(vocabulary=self.vocabulary_id, encoder=self.encoder).exclude(
            pk=self.pk
        )
        return (others.filter(state=self.State.DONE) if ready else others).first() or self


class Adaptation(Job):
    """The job of adapting an encoder to a release. It waits until the stock vectors are ready.

    If the trial is better, the weights go to a new `VectorSet`.
    """

    stock = models.OneToOneField(VectorSet, models.CASCADE, related_name="adaptation")
    trial = models.JSONField(null=True, blank=True)
    """The fields of `Trial`. Null until the job is done, and where there was too little to learn from."""

    @property
    def queue(self) -> WorkerQueue:
        return WorkerQueue.TRAINING


class VocabularyUpload(Upload):
    project = models.ForeignKey(Project, models.CASCADE, related_name="vocabulary_uploads")
    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, related_name="uploads", null=True, blank=True)
    """Set once the import has succeeded."""
    version = models.CharField(max_length=200, blank=True)
    """Empty takes the version that the file states."""
    credit = models.TextField(blank=True)
    adapts = models.BooleanField(default=False, db_default=False)
    """For the release, if it is a new one."""

    def get_absolute_url(self) -> str:
        page = "vocabularies:preview" if self.waiting else "vocabularies:upload_report"
        return reverse(page, args=[self.project_id, self.pk])
