"""How the held records have fallen as review went on."""

from dataclasses import dataclass

from reviewapp.guide.models import HeldCount
from reviewapp.jobs import lock_waits
from reviewapp.projects.models import Project
from reviewapp.review import progress
from reviewapp.review.models import Decision, DecisionTally
from reviewapp.tallies import total

WIDTH, HEIGHT = 600, 120
_MOST_POINTS = 400


@dataclass(frozen=True, slots=True)
class HeldChart:
    line: str
    """The points of an SVG polyline."""
    most_held: int
    first: HeldCount
    last: HeldCount


def note_everywhere() -> None:
    """A timer calls this, so that a key press at the desk has nothing to write."""
    for project in Project.objects.filter(runs__active=True).distinct():
        if point := _new_point(project, project.held_counts.order_by("pk").last()):
            with lock_waits.limited():
                _keep(point)


def chart_of(project: Project) -> HeldChart | None:
    """None until there are decisions to draw it across."""
    points = list(project.held_counts.order_by("pk"))
    points += filter(None, [_new_point(project, points[-1])] if points else [])
    if not points or (span := points[-1].decisions - points[0].decisions) <= 0:
        return None
    most = max(1, *(each.held for each in points))
    line = " ".join(
        f"{(each.decisions - points[0].decisions) / span * WIDTH:.1f},{(1 - each.held / most) * HEIGHT:.1f}"
        for each in points
    )
    return HeldChart(line, most, points[0], points[-1])


def _new_point(project: Project, last: HeldCount | None) -> HeldCount | None:
    if (held := progress.held(project)) == (last.held if last else None):
        return None
    made = total(DecisionTally.objects.filter(project=project, way=Decision.Way.SINGLE))
    return HeldCount(project=project, decisions=made, held=held)


def _keep(point: HeldCount) -> None:
    kept = point.project.held_counts
    # A run that is under way moves the count with no decision. Only where it ends matters.
    kept.filter(
        pk__in=kept.filter(decisions=point.decisions).order_by("pk").values("pk")[bool(point.decisions) :]
    ).delete()
    point.save()
    if len(ids := list(kept.order_by("pk").values_list("pk", flat=True))) > _MOST_POINTS:
        kept.filter(pk__in=ids[1:-1:2]).delete()
