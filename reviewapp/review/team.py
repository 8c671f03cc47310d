"""How well two blind reviews agree, and how each person works."""

from dataclasses import dataclass

from django.db.models import Aggregate, Count, F, FloatField, Q

from pipeline.measure.counts import Tally
from reviewapp.projects.models import Project
from reviewapp.review.ledger import outcome
from reviewapp.review.models import Decision

_NEWEST_PAIRS = 2000


@dataclass(frozen=True, slots=True)
class Agreement:
    pairs: int
    agreed: int
    span_f1: float | None
    coded: int
    """The mentions that both reviews put on the same segments."""
    kappa: float | None
    """Cohen's, between first and second reviews, on those mentions' codes. None if all have the same."""


@dataclass(frozen=True, slots=True)
class Effort:
    username: str
    single: int
    bulk: int
    completion: int
    median_seconds: float | None

    @property
    def total(self) -> int:
        return self.single + self.bulk + self.completion


class _Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = FloatField()


def agreement(project: Project) -> Agreement:
    """Over the newest pairs of reviews as they were given, whether or not they were adjudicated since."""
    seconds = Decision.objects.filter(project=project, first__isnull=False, first__undo=None).not_undone()
    seconds = seconds.defer("shown").prefetch_related("mentions", "first__mentions").order_by("-pk")
    pairs = [(second.first, second) for second in seconds[:_NEWEST_PAIRS] if second.first]
    spans, labels = Tally(), []
    for pair in pairs:
        ours, theirs = ({m.segments: "\n".join(sorted(m.codes)) for m in each.resulting} for each in pair)
        both = ours.keys() & theirs.keys()
        spans += Tally(len(both), len(ours), len(theirs))
        labels += [(ours[segments], theirs[segments]) for segments in both]
    agreed = sum(outcome(first) == outcome(second) for first, second in pairs)
    return Agreement(len(pairs), agreed, spans.f1, len(labels), _kappa(labels))


def efforts(project: Project, user_id: int | None = None) -> list[Effort]:
    rows = Decision.objects.filter(project=project, kind=Decision.Kind.MENTIONS).not_undone()
    rows = rows.filter(user=user_id) if user_id else rows
    ways = (Decision.Way.SINGLE, Decision.Way.BULK, Decision.Way.COMPLETION)
    people = rows.filter(way__in=ways).values(username=F("user__username")).order_by("username")
    counts = {way.value: Count("pk", filter=Q(way=way)) for way in ways}
    figures = people.annotate(**counts, median=_Median("seconds"))
    return [Effort(*person) for person in figures.values_list("username", *counts, "median")]


def _kappa(labels: list[tuple[str, str]]) -> float | None:
    if len({label for pair in labels for label in pair}) < 2:
        return None
    # It takes most of a second to import, and only this page needs it.
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(*zip(*labels, strict=True)))
