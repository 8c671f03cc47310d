"""How far a project's review has come."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from reviewapp.prepared import Query, Row, fetch
from reviewapp.projects.models import Membership, Project
from reviewapp.review.models import Decision, DecisionQuerySet, DecisionTally, Pending
from reviewapp.runs.models import Record, RecordTally
from reviewapp.tallies import total

HELD = Q(standing=Record.Standing.OPEN, shipped=False) | Q(standing=Record.Standing.CONFLICT)
SHIPPED = Q(standing=Record.Standing.OPEN, shipped=True)
HELD_SQL = "(standing = 'open' AND NOT shipped OR standing = 'conflict')"

_HELD = f"""
    SELECT coalesce(sum(rows), 0) + (
        SELECT count(*) FROM review_pending WHERE project_id = %(project)s AND needs = 'adjudication'
    ) AS count
    FROM runs_recordtally
    WHERE {HELD_SQL} AND run_id IN (SELECT id FROM runs_run WHERE project_id = %(project)s AND active)
"""
_DONE_SINCE = """
    SELECT count(*) FROM review_decision
    WHERE project_id = %(project)s AND at >= %(since)s AND way <> 'import' AND kind = 'mentions'
    AND id NOT IN (SELECT undoes_id FROM review_decision WHERE undoes_id IS NOT NULL)
"""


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
        done_today=_done_today(project).result,
    )


def held(project: Project) -> int:
    return _held(project).result


def held_and_done_today(project: Project, user_id: int) -> tuple[int, int]:
    """For the desk's heading, in one statement."""
    waiting, done = _held(project), _done_today(project, user_id)
    fetch(waiting, done)
    return waiting.result, done.result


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


def _held(project: Project) -> Query[int]:
    return Query(_HELD, _count, project=project.pk)


def _done_today(project: Project, user_id: int | None = None) -> Query[int]:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    sql = _DONE_SINCE + (" AND user_id = %(user)s" if user_id else "")
    return Query(sql, _count, project=project.pk, since=midnight, user=user_id)


def _count(rows: list[Row]) -> int:
    return int(rows[0]["count"])


def _disputes(project: Project) -> int:
    return Pending.objects.filter(project=project, needs=Pending.Needs.ADJUDICATION).count()


def _decisions(project: int) -> DecisionQuerySet:
    return Decision.objects.filter(project=project, kind=Decision.Kind.MENTIONS)


def _tallies(project: int) -> QuerySet[RecordTally]:
    return RecordTally.objects.filter(run__project=project, run__active=True)
