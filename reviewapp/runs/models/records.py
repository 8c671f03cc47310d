"""What a run stores: its records with their answers and verdicts, and its model calls."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models.functions import Upper
from django.utils import timezone

from reviewapp.projects.models import Document
from reviewapp.runs.models.runs import Run
from reviewapp.tallies import Tallied, Tally

_TALLIED = ("run_id", "standing", "shipped", "incomplete", "conditions", "voting_outcome", "judge_outcome")


class Record(models.Model):
    """A mention in a run. `record_storage.load` gives it back with its menu, answer and verdicts.

    The row repeats the newest answer and its outcomes, so that queues and reports need no join.
    """

    class Standing(models.TextChoices):
        """What people's decisions mean for this record. The review app keeps it up to date."""

        OPEN = "open"
        CONFLICT = "conflict", "Overlaps a decision"
        SETTLED = "settled"
        DROPPED = "dropped", "Dropped in complete text"

    run = models.ForeignKey(Run, models.CASCADE, related_name="records")
    document = models.ForeignKey(Document, models.CASCADE, related_name="records", db_index=False)
    segments = models.JSONField()
    start = models.IntegerField(null=True)
    end = models.IntegerField(null=True)
    """Both are null for a quote that could not be placed."""
    quote = models.TextField()
    wording = models.TextField()
    """The key under which repeats are found: `wording()` of the quote, abbreviations written out."""
    denied = models.BooleanField()
    attributes = models.JSONField(default=dict, db_default={})
    readers = ArrayField(models.TextField())

    answer_kind = models.CharField(max_length=12)
    source = models.CharField(max_length=12)
    code = models.TextField(blank=True)
    further_codes = ArrayField(models.TextField(), default=list, db_default=[])
    line = models.PositiveSmallIntegerField(null=True)
    check_outcome = models.CharField(max_length=14)
    voting_outcome = models.CharField(max_length=14)
    judge_outcome = models.CharField(max_length=14)
    built_in_voting_outcome = models.CharField(max_length=14, db_default="not_run")
    built_in_judge_outcome = models.CharField(max_length=14, db_default="not_run")
    incomplete = models.BooleanField(db_default=False)
    provisional = models.BooleanField(db_default=False, default=False)
    """It is from the first pass, and the deep pass has not reached it."""
    doubtful = models.BooleanField(db_default=False, default=False)
    """A model's quote that the built-in checks doubt. These come last in every queue."""
    conditions = ArrayField(models.TextField())
    """The shipping conditions that the verdicts meet."""
    shipped = models.BooleanField()
    """Whether `conditions` meet the run's rule."""
    trust = models.FloatField(db_default=0.0, default=0.0)
    """From 0 to 1: how likely the record is to be right, if the run is calibrated."""

    standing = models.CharField(max_length=8, choices=Standing, default=Standing.OPEN)

    class Meta:
        constraints = [Tallied(name="runs_recordtally", by={column: column for column in _TALLIED})]
        indexes = [
            # Serves the desk's next held record, in document order.
            models.Index(
                fields=["run", "doubtful", "document", "start", "id"],
                condition=models.Q(standing="open", shipped=False) | models.Q(standing="conflict"),
                name="record_held",
            ),
            # Serves a document's records, and those in a part of a long one.
            models.Index(fields=["document", "end", "start"], name="record_by_place"),
            # Serves the repeats of a record's words, without passing those that are decided already.
            models.Index(
                fields=["run", "wording", "standing", "document", "shipped"], name="record_by_wording"
            ),
            # Serves the queue of the most repeated.
            models.Index(
                fields=["run", "wording", "doubtful", "document"],
                condition=models.Q(standing="open", shipped=False) | models.Q(standing="conflict"),
                name="record_held_by_wording",
            ),
            # Serves the search of a queue by part of the words.
            GinIndex(
                OpClass("wording", name="gin_trgm_ops"),
                OpClass(Upper("quote"), name="gin_trgm_ops"),
                condition=models.Q(standing="open") | models.Q(standing="conflict"),
                name="record_by_trigram",
            ),
            # These two serve the records that retiring or merging a concept would touch.
            models.Index(fields=["code"], name="record_by_code"),
            models.Index(
                fields=["run"], condition=~models.Q(further_codes=[]), name="record_with_further_codes"
            ),
            # These two serve the desk's queues of the least and the most trusted.
            models.Index(
                fields=["run", "doubtful", "trust", "id"],
                condition=models.Q(standing="open", shipped=False) | models.Q(standing="conflict"),
                name="record_held_by_trust",
            ),
            models.Index(
                fields=["run", "trust", "id"],
                condition=models.Q(standing="open", shipped=True),
                name="record_shipped_by_trust",
            ),
            # Planning an audit reads all of these, and nothing else of their rows.
            models.Index(
                fields=["run", "trust", "id"],
                include=["document"],
                condition=models.Q(standing="open", conditions__contains=["everything"]),
                name="record_unread_by_trust",
            ),
        ]

    def __str__(self) -> str:
        return self.quote

    @property
    def codes(self) -> tuple[str, ...]:
        return (self.code, *self.further_codes) if self.code else ()


class RecordTally(Tally):
    run = models.ForeignKey(Run, models.DO_NOTHING, related_name="record_tallies", db_constraint=False)
    standing = models.CharField(max_length=8)
    shipped = models.BooleanField()
    incomplete = models.BooleanField()
    conditions = ArrayField(models.TextField())
    voting_outcome = models.CharField(max_length=14)
    judge_outcome = models.CharField(max_length=14)


class Answer(models.Model):
    """Never updated: a layer that changes a record's answer adds the next one."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="answers", db_index=False)
    number = models.PositiveSmallIntegerField()
    mention = models.JSONField()
    menu = models.JSONField()
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "number"], name="one_answer_a_number")]


class Verdict(models.Model):
    """What one layer said of one answer. With no row, the layer was not run."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="verdicts", db_index=False)
    layer = models.CharField(max_length=20)
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["answer", "layer"], name="one_verdict_a_layer")]


class ModelCall(models.Model):
    """A call as it was sent and received. Good replies double as the project's cache."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="calls")
    document = models.ForeignKey(Document, models.CASCADE, related_name="calls")
    purpose = models.CharField(max_length=12)
    model = models.CharField(max_length=200)
    digest = models.CharField(max_length=100)
    key = models.CharField(max_length=64, db_index=True)
    sent = models.JSONField()
    received = models.TextField(blank=True)
    """The response body, as JSON text."""
    cause = models.CharField(max_length=12, blank=True)
    """Empty when the reply was usable."""
    prompt_tokens = models.PositiveIntegerField(default=0)
    reply_tokens = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    server_seconds = models.FloatField(default=0)
    reused = models.BooleanField(default=False)
    """The reply came from an earlier call, whose tokens and seconds these are."""
    at = models.DateTimeField(default=timezone.now)
