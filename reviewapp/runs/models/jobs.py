"""The jobs that do a run, add to it, and make it the active one."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from reviewapp.jobs.models import Job
from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.projects.models import CorpusUpload, Document
from reviewapp.runs.models.runs import Run
from reviewapp.tallies import Tallied, Tally

_SMALL_RUN = 100


class Work(Job):
    """One document's way through one run."""

    waits_for_space = True
    lane = None

    run = models.ForeignKey(Run, models.CASCADE, related_name="work", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="work")
    stored = models.BooleanField(default=False)
    """The document's records are written. In a run with a deep pass, it then waits again, for that."""
    unread = models.JSONField(default=list)
    """The passages that a reader failed on: `[{"reader", "span", "cause"}, ...]`."""
    has_records = models.BooleanField(null=True, blank=True)
    """Null until every passage has been read."""
    retries = models.PositiveSmallIntegerField(default=0)
    """How often the lead has retried this document."""
    deep_stored = models.BooleanField(db_default=False, default=False)
    """The deep pass's results are written too."""
    viewed = models.BooleanField(db_default=False, default=False)
    """A page that takes no lease showed its records between the two passes, so they keep their claims."""

    class Meta(Job.Meta):
        constraints = [
            models.UniqueConstraint(fields=["run", "document"], name="one_work_a_document"),
            Tallied(name="runs_worktally", by={each: each for each in ("run_id", "state", "has_records")}),
        ]
        indexes = [
            *Job.Meta.indexes,
            # Serves the scheduler and the progress counts.
            models.Index(fields=["run", "state", "id"], name="work_by_state"),
            # Serves the question whether the first pass has ended.
            models.Index(
                fields=["run", "state", "id"], condition=models.Q(stored=False), name="work_not_stored"
            ),
            # Serves the question whether a report is stale.
            models.Index(fields=["run", "finished_at"], name="work_by_end"),
        ]

    @property
    def queue(self) -> WorkerQueue:
        calls_models = self.run.config.reader and not self.is_first_of_two_passes
        return WorkerQueue.MODELS if calls_models else WorkerQueue.ENCODING

    @property
    def gives_way(self) -> bool:
        """A small run that calls no model is over in seconds, so it need not wait for the large ones."""
        return self.queue is WorkerQueue.ENCODING and self.run.size > _SMALL_RUN

    @property
    def is_first_of_two_passes(self) -> bool:
        return self.run.config.has_deep_pass and not self.stored


class Backlog(models.Model):
    """The documents of a large run that have no `Work` yet. It lasts until a worker begins the run."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    documents = ArrayField(models.BigIntegerField())
    size = models.PositiveIntegerField()


class WorkTally(Tally):
    run = models.ForeignKey(Run, models.DO_NOTHING, related_name="work_tallies", db_constraint=False)
    state = models.CharField(max_length=8)
    has_records = models.BooleanField(null=True)


class Handover(Job):
    """Makes a run a re-read. It waits until that run has finished, and then makes it the active one."""

    project_path = "run__project"

    run = models.OneToOneField(Run, models.CASCADE, related_name="handover")
    replaces = models.ForeignKey(Run, models.CASCADE, related_name="rereads")
    origin = models.ForeignKey(Run, models.CASCADE, related_name="+")
    """The run that a lead started, and whose documents every re-read after it is drawn from."""
    automatic = models.BooleanField(default=False, db_default=False)
    """Nobody asked for it, so it never takes over a certified corpus."""
    held = models.PositiveIntegerField(null=True, blank=True)
    """How many records waited for a person just before the run took over. Null until it has."""
    removed = models.PositiveIntegerField(default=0)
    """Those of them that the re-read ships, or does not propose."""
    added = models.PositiveIntegerField(default=0)
    """Held records in places where none was held before."""

    @property
    def under_way(self) -> bool:
        """The re-read is reading, or is about to take over."""
        due = self.state in (self.State.QUEUED, self.State.RUNNING)
        return due or (self.held is None and self.run.state == Run.State.RUNNING)


class Arrival(Job):
    """Hands an import's new documents to the active runs, in a project that codes them automatically."""

    project_path = "upload__project"

    upload = models.OneToOneField(CorpusUpload, models.CASCADE, related_name="arrival")
    after_document = models.BigIntegerField()
    """The id of the corpus's newest document before the import."""
