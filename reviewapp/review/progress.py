"""How far a project's review has come."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from reviewapp.projects.models import Membership, Project
from reviewapp.review.models import Decision, DecisionQuerySet, DecisionTally, Pending
from reviewapp.runs.models import Record, RecordTally
from reviewapp.tallies import total

HELD = Q(standing=Record.Standing.OPEN, shipped=False) | Q(standing=Record.Standing.CONFLICT)
SHIPPED = Q(standing=Record.Standing.OPEN, shipped=True)


@dataclass(frozen=True, slots=True)
class ReviewCounts:
    held: int
    """Records of the active runs that wait for a person, and open disagreements."""
    shipped: int
    reviewed: int
    """Decisions in force, rejections included. Two reviews that agree count once."""
    done_today: int


def counts(project: Project) -> ReviewCounts:
    firsts = _decisions(project.pk).filter(first=None)
    # A second review whose first was undone has become a first.
    undone = Decision.objects.filter(undoes__isnull=False).values("undoes")
    risen = _decisions(project.pk).filter(first__in=undone).live()
    made = DecisionTally.objects.filter(project=project, kind=Decision.Kind.MENTIONS, has_first=False)
    decided = total(made) - firsts.lapsed().count() + risen.count()
    return ReviewCounts(
        held=held(project),
        shipped=total(_tallies(project.pk).filter(SHIPPED)),
        reviewed=decided - _disputes(project),
        done_today=done_today(project),
    )


def held(project: Project) -> int:
    return total(_tallies(project.pk).filter(HELD)) + _disputes(project)


def by_document(member: Membership, documents: Sequence[int]) -> dict[int, dict[str, int]]:
    """Each document's `held` and `shipped`. Disagreements are held, as are the person's second reviews."""
    records = Record.objects.filter(
        document__in=documents, run__project=member.project_id, run__active=True
    ).values_list("document")
    tallies = records.annotate(held=Count("pk", filter=HELD), ships=Count("pk", filter=SHIPPED))
    found = {pk: {"held": 0, "shipped": 0} for pk in documents}
    found |= {pk: {"held": held, "shipped": shipped} for pk, held, shipped in tallies}
    second = Q(needs=Pending.Needs.SECOND) & ~Q(decision__user=member.user_id)
    waiting = Pending.objects.filter(
        second | Q(needs=Pending.Needs.ADJUDICATION), project=member.project_id, document__in=documents
    )
    for pk in waiting.values_list("document", flat=True):
        found[pk]["held"] += 1
    return found


def done_today(project: Project, user_id: int | None = None) -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    done = _decisions(project.pk).filter(at__gte=midnight).exclude(way=Decision.Way.IMPORT).not_undone()
    return (done.filter(user=user_id) if user_id else done).count()


def _disputes(project: Project) -> int:
    return Pending.objects.filter(project=project, needs=Pending.Needs.ADJUDICATION).count()


def _decisions(project: int) -> DecisionQuerySet:
    return Decision.objects.filter(project=project, kind=Decision.Kind.MENTIONS)


def _tallies(project: int) -> QuerySet[RecordTally]:
    return RecordTally.objects.filter(run__project=project, run__active=True)
