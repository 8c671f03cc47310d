"""A run, and the settings that it is started from."""

from functools import cached_property

from django.conf import settings
from django.core.cache import caches
from django.db import models
from django.db.models.expressions import RawSQL
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from pipeline.config import Config
from pipeline.layers.refusal import DEFAULT_RULE, Rule
from pipeline.measure.splits import Split, Splits
from reviewapp.projects.models import Corpus, Document, Project
from reviewapp.tallies import total
from reviewapp.vocabularies.models import VectorSet, Vocabulary

CONFIG = TypeAdapter(Config)


class Run(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        CANCELLED = "cancelled"
        FINISHED = "finished"

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    """Counts from 1 in each project."""
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="runs")
    active = models.BooleanField(default=True)
    """Only the records of a corpus's active run are reviewed and exported. Each entity type has its own."""
    takes_over = models.BooleanField(db_default=False, default=False)
    """It becomes the active run when it has coded its first document."""
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    rule = models.CharField(max_length=200, default=str(DEFAULT_RULE))
    rule_notice = models.TextField(blank=True, db_default="", default="")
    """Why it does not have the rule of the run before it. Choosing a rule clears this."""
    every_verdict = models.BooleanField(default=False)
    """The lead asked for votes and the judge on the records that the mode had passed over."""
    waiting_for = models.TextField(blank=True)
    """Why the run cannot go on just now. It goes on by itself when the cause is gone."""
    only_work_after = models.BigIntegerField(null=True, blank=True)
    """Set while a cancelled run codes new documents. Work up to this id waits for the run to be resumed."""
    calibrated = models.BooleanField(db_default=False, default=False)
    """Its records' trust comes from a fitted model. Otherwise it is an order, not a probability."""
    trust_model = models.JSONField(null=True, blank=True)
    """The fitted model that gave those scores."""

    # Frozen when the run starts.
    vocabulary = models.ForeignKey(Vocabulary, models.RESTRICT, related_name="runs")
    vectors = models.ForeignKey(VectorSet, models.RESTRICT, related_name="runs")
    configuration = models.JSONField()
    last_decision = models.BigIntegerField(default=0)
    """The id of the newest decision that this run's memory may see."""
    last_ruling = models.BigIntegerField(db_default=0, default=0)
    """The same, for the lead's rulings."""
    cold = models.BooleanField(default=False)
    """Replies stored by other runs are not reused."""
    split = models.CharField(max_length=12, blank=True, choices=[(each.value, each.label) for each in Split])
    """Empty for a run on the whole corpus."""
    repeat_of = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="repeats")

    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_run_a_number"),
            models.UniqueConstraint(
                fields=["corpus", "project"], condition=models.Q(active=True), name="one_active_run"
            ),
        ]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.project_id, self.number])

    @cached_property
    def config(self) -> Config:
        return CONFIG.validate_python(self.configuration)

    @cached_property
    def size(self) -> int:
        """Its documents, but for those of a backlog."""
        return total(self.work_tallies.all())

    @property
    def shipping_rule(self) -> Rule:
        return Rule.parse(self.rule)

    @property
    def was_stopped(self) -> bool:
        """It is cancelled, or will be again once it has coded the new documents."""
        return self.state == self.State.CANCELLED or self.only_work_after is not None

    @property
    def on_same_corpus(self) -> models.QuerySet["Run"]:
        """The runs of its entity type on its corpus, this one included."""
        return Run.objects.filter(project=self.project_id, corpus=self.corpus_id)

    @property
    def successors(self) -> models.QuerySet["Run"]:
        """Its re-reads that have not taken over."""
        return Run.objects.filter(handover__replaces=self, handover__held=None).order_by("pk")


class Splitting(models.Model):
    """How a corpus is split. A document's side follows from its text, so later uploads are split too."""

    corpus = models.OneToOneField(Corpus, models.CASCADE, primary_key=True, related_name="splitting")
    development = models.PositiveSmallIntegerField()
    held_out = models.PositiveSmallIntegerField()
    seed = models.PositiveIntegerField()
    drawn_at = models.DateTimeField(auto_now=True)

    @property
    def splits(self) -> Splits:
        return Splits(self.development, self.held_out, self.seed)

    def documents(self, split: Split) -> models.QuerySet[Document]:
        return self.corpus.documents.alias(draw=self._draw).filter(draw__in=self.splits.draws(split))

    def sizes(self) -> dict[Split, int]:
        """Counting hashes every text, so the counts are kept until a document comes or goes."""
        documents = self.corpus.documents
        newest = documents.aggregate(newest=models.Max("pk"))["newest"]
        count = total(self.corpus.document_tallies.all())
        key = f"split-{self.pk}-{self.drawn_at.timestamp()}-{newest}-{count}"
        if (by_draw := caches["process"].get(key)) is None:
            by_draw = dict(
                documents.annotate(draw=self._draw).values_list("draw").annotate(models.Count("pk"))
            )
            caches["process"].set(key, by_draw, timeout=None)
        return {split: sum(by_draw.get(draw, 0) for draw in self.splits.draws(split)) for split in Split}

    @property
    def _draw(self) -> RawSQL:
        """`Splits.of` in SQL, so that no text has to leave the database."""
        digest = "encode(sha256(convert_to(%s || ' ' || text, 'UTF8')), 'hex')"
        high, low = (f"('x' || substr({digest}, {at}, 8))::bit(32)::bigint" for at in (1, 9))
        draw = f"mod({high}::numeric * 4294967296 + {low}, 100)::int"
        return RawSQL(draw, [str(self.seed)] * 2, output_field=models.IntegerField())


class LocalSynonym(models.Model):
    """The project's own name for a concept. Runs that start later treat it as one of the vocabulary's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="synonyms")
    words = models.CharField(max_length=200)
    code = models.TextField()
