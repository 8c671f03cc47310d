"""How far a project's review has come."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reviewapp.projects.models import Project
from reviewapp.review.models import Decision, DecisionQuerySet, Pending
from reviewapp.runs.models import Record, RecordTally
from reviewapp.tallies import total

HELD = Q(standing=Record.Standing.OPEN, shipped=False) | Q(standing=Record.Standing.CONFLICT)
SHIPPED = Q(standing=Record.Standing.OPEN, shipped=True)


@dataclass(frozen=True, slots=True)
class Counts:
    held: int
    """Records of the active runs that wait for a person, and open disagreements."""
    shipped: int
    reviewed: int
    """Decisions in force, rejections included. Two reviews that agree count once."""
    done_today: int


def counts(project: Project) -> Counts:
    its_first = Decision.objects.filter(pk=OuterRef("first")).not_undone()
    decided = _decisions(project).live().filter(Q(first=None) | ~Exists(its_first)).count()
    return Counts(
        held=held(project),
        shipped=total(_tallies(project).filter(SHIPPED)),
        reviewed=decided - _disputes(project),
        done_today=done_today(project).count(),
    )


def held(project: Project) -> int:
    return total(_tallies(project).filter(HELD)) + _disputes(project)


def done_today(project: Project) -> DecisionQuerySet:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return _decisions(project).filter(at__gte=midnight).exclude(way=Decision.Way.IMPORT).not_undone()


def _decisions(project: Project) -> DecisionQuerySet:
    return Decision.objects.filter(project=project, kind=Decision.Kind.MENTIONS)


def _tallies(project: Project) -> QuerySet[RecordTally]:
    return RecordTally.objects.filter(run__project=project, run__active=True)


def _disputes(project: Project) -> int:
    return Pending.objects.filter(project=project, needs=Pending.Needs.ADJUDICATION).count()
