"""What a reviewer's one Start button serves: audits, second reviews, reading, and then held records.

Each kind blocks those after it: an audit holds up the certificate, a second review holds up a decision,
and what is read teaches the learner, which then holds fewer records.
"""

from dataclasses import dataclass
from enum import IntEnum

from django.db.models import Q
from django.template.defaultfilters import pluralize
from django.urls import reverse

from reviewapp.certificates.models import Audit, Draw
from reviewapp.guide import estimates
from reviewapp.guide.steps import Button, Stage, Step
from reviewapp.projects.models import Membership
from reviewapp.review import assignments, queue_counts
from reviewapp.review.queues import AssigneeFilter, Queue, Show
from reviewapp.runs.models import Run


class TaskKind(IntEnum):
    AUDIT = 1
    SECOND_REVIEW = 2
    READING = 3
    HELD = 4


_NAMES = {
    TaskKind.AUDIT: "{count:,} record{s} to audit",
    TaskKind.SECOND_REVIEW: "{count:,} second review{s}",
    TaskKind.READING: "{count:,} document{s} to read in full",
    TaskKind.HELD: "{count:,} held record{s}",
}


@dataclass(frozen=True, slots=True)
class ReviewTask:
    kind: TaskKind
    count: int
    member: Membership
    """In the entity type that it belongs to."""

    def __str__(self) -> str:
        name, project = (
            _NAMES[self.kind].format(count=self.count, s=pluralize(self.count)),
            self.member.project,
        )
        return (
            f"{name} ({project.type_name})"
            if project.other_types and self.kind is not TaskKind.READING
            else name
        )


def tasks_of(member: Membership) -> list[ReviewTask]:
    seats = member.user.memberships.filter(project__in=member.project.types).select_related("project", "user")
    tasks = [
        ReviewTask(kind, count, seat)
        for seat in seats.order_by("project")
        for kind in TaskKind
        if (count := _count(kind, seat))
    ]
    # A document is read once for all types.
    spare = [each for each in tasks if each.kind is TaskKind.READING][1:]
    return sorted((each for each in tasks if each not in spare), key=lambda each: each.kind)


def begin(member: Membership) -> str | None:
    """The address of the person's most urgent work."""
    return next(filter(None, map(_address, tasks_of(member))), None)


def begin_reading(member: Membership) -> str | None:
    """A document that was open to all becomes theirs."""
    project = member.project
    if project.whole_text and queue_counts.count(member, Queue(whose=AssigneeFilter.TO_READ)):
        return f"{reverse('review:desk', args=[project.pk])}?whose={AssigneeFilter.TO_READ}"
    document = assignments.next_to_read(user=member.user, project=project)
    return reverse("review:document", args=[project.pk, document.pk]) if document else None


def next_step(member: Membership) -> Step:
    project = member.project
    if not (tasks := tasks_of(member)):
        coming = Run.objects.filter(project__in=project.types, state=Run.State.RUNNING).exists()
        why = "Documents are being coded, so more may arrive." if coming else "New work appears here."
        return Step(Stage.REVIEW, "Nothing is waiting for you", why)
    first, *later = tasks
    why = f"Then {', '.join(map(str, later))}. " if later else ""
    return Step(
        Stage.REVIEW,
        str(first),
        f"{why}Every decision is saved as you go.",
        Button("Start", reverse("guide:start", args=[project.pk]), posts=True),
        seconds=None if first.kind is TaskKind.READING else estimates.deciding(project, first.count),
        at_desk=first.kind is not TaskKind.AUDIT,
    )


def _count(kind: TaskKind, member: Membership) -> int:
    if kind is TaskKind.AUDIT:
        return Draw.objects.filter(
            audit__project=member.project_id, audit__state=Audit.State.OPEN, right=None
        ).count()
    if kind is TaskKind.READING:
        theirs = Q(assignment__user=member.user) | Q(assignment__user=None)
        return assignments.to_read(member.project).filter(theirs).count()
    return queue_counts.count(member, Queue(Show.SECOND if kind is TaskKind.SECOND_REVIEW else Show.HELD))


def _address(task: ReviewTask) -> str | None:
    project = task.member.project
    if task.kind is TaskKind.AUDIT:
        audit = project.audits.filter(state=Audit.State.OPEN, draws__right=None).order_by("number").first()
        return reverse("certificates:next", args=[project.pk, audit.number]) if audit else None
    if task.kind is TaskKind.READING:
        return begin_reading(task.member)
    return reverse("review:desk", args=[project.pk]) + (
        "?show=second" if task.kind is TaskKind.SECOND_REVIEW else ""
    )
