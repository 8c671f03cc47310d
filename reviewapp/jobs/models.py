from collections.abc import Callable
from typing import Any, ClassVar

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from reviewapp.jobs import lanes
from reviewapp.jobs.worker_queues import WorkerQueue


class LeaseLost(Exception):
    """Another worker has taken the job over, or it was withdrawn: this one must write nothing."""


class Job(models.Model):
    """One idempotent piece of background work.

    Each subclass has a handler in `reviewapp/job_kinds.py`. The handler makes its last
    writes and calls `finish()` in one transaction, so that a job ends exactly once.
    """

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    on_end: Callable[[Any], None] | None = None
    """Set by the worker that claims the job, from its `JobKind`."""
    waits_for_space: ClassVar[bool] = False
    """Whether it waits on a full disk. A job that stores much fails instead, or it would keep filling it."""
    lane: ClassVar[lanes.Lane | None] = lanes.GENERAL
    """None for short jobs whose own scheduler queues only a few at a time."""
    project_path: ClassVar[str] = "project"
    """The lookup that leads from the job to its entity type."""

    state = models.CharField(max_length=8, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    """Why the job failed, or why it was put off."""
    attempts = models.PositiveSmallIntegerField(default=0)
    """How often the job was started. A start that ended in a fault of its own counts several times."""
    lease = models.UUIDField(null=True, blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    """When the sweeper steps in: a running job's lease ends, or a queued job is sent again."""
    progress = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    """A handler assigns `progress` and `total`; the heartbeat saves them, outside its transaction."""
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True
        indexes = [
            # Serves the sweeper.
            models.Index(
                fields=["due_at"], name="%(class)s_due", condition=models.Q(state__in=["queued", "running"])
            )
        ]

    @classmethod
    def owner_id(cls) -> models.Expression:
        """Whose lane the job is in: the first entity type's row stands for the project."""
        return Coalesce(f"{cls.project_path}__first_type", cls.project_path)

    @property
    def queue(self) -> WorkerQueue:
        return WorkerQueue.FILES

    @property
    def gives_way(self) -> bool:
        """Whether the other jobs on its queue go before it, even those that came later."""
        return False

    @property
    def ended(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)

    @property
    def percent(self) -> int:
        if self.state == self.State.DONE:
            return 100
        return min(100, 100 * self.progress // self.total) if self.total else 0

    def update_leased(self, **fields: object) -> bool:
        """Write to the row, but only while this worker holds its lease."""
        held = type(self)._default_manager.filter(pk=self.pk, state=self.State.RUNNING, lease=self.lease)
        return bool(held.update(**fields))

    def finish(self, error: str = "", **fields: object) -> None:
        """End the job, as failed if there is an error, and save `fields` with it."""
        fields |= {
            "state": self.State.FAILED if error else self.State.DONE,
            "error": error,
            "progress": self.progress,
            "total": self.total,
            "finished_at": timezone.now(),
        }
        if not self.update_leased(**fields):
            raise LeaseLost
        for name, value in fields.items():
            setattr(self, name, value)
        if self.on_end:
            self.on_end(self)
