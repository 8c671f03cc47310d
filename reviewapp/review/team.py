"""How well two blind reviews agree, and how each person works."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, OuterRef, Q
from django.db.models.fields.json import KT

from pipeline.measure.counts import MatchCounts
from reviewapp.accounts.models import User
from reviewapp.conditions import among
from reviewapp.projects.models import Project
from reviewapp.review.live_decisions import LiveDecisions, with_mentions
from reviewapp.review.models import DecidedMention, Decision, DecisionTally
from reviewapp.tallies import counted

_NEWEST_PAIRS = 2000
_NEWEST_ACTIONS = 500
_COMPARED = ("document", "user", "kind", "stage", "first", "replaces", "wording")


@dataclass(frozen=True, slots=True)
class ReviewerAgreement:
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
    """Over their newest actions."""

    @property
    def total(self) -> int:
        return self.single + self.bulk + self.completion


def agreement(project: Project) -> ReviewerAgreement:
    """Over the newest pairs of reviews as they were first given, whatever was undone or adjudicated since."""
    pairs = _first_given(project)
    rows = {*(row for pair in pairs for row in pair), *_given_on_the_way(pairs)}
    group_of = LiveDecisions(tuple(sorted(rows, key=lambda row: row.pk))).group_of
    agreed, compared = 0, {}
    for first, second in pairs:
        group, people = group_of[first.pk], (first.user_id, second.user_id)
        agreed += group.outcome_by(first.user_id) == group.outcome_by(second.user_id)
        # Mentions that two people reached from different records are compared once.
        compared[group.rows[0].pk, frozenset(people)] = [group.mentions_by(each) for each in people]
    spans, labels = MatchCounts(), []
    for sides in compared.values():
        ours, theirs = ({m.segments: "\n".join(sorted(m.codes)) for m in side} for side in sides)
        both = ours.keys() & theirs.keys()
        spans += MatchCounts(len(both), len(ours), len(theirs))
        labels += [(ours[segments], theirs[segments]) for segments in both]
    return ReviewerAgreement(len(pairs), agreed, spans.f1, len(labels), _kappa(labels))


def _first_given(project: Project) -> list[tuple[Decision, Decision]]:
    """A record that is reviewed again after an undo counts once, since only the first time was blind."""
    seconds = Decision.objects.filter(project=project, first__isnull=False).annotate(asked=KT("replaces__0"))
    same_record = {name: OuterRef(name) for name in ("document", "asked", "wording")}
    seconds = seconds.filter(~Exists(seconds.filter(**same_record, pk__lt=OuterRef("pk"))))
    ids = list(seconds.order_by("-pk").values_list("first", "pk")[:_NEWEST_PAIRS])
    both = Decision.objects.filter(among("pk", [pk for pair in ids for pk in pair]))
    rows = {row.pk: row for row in with_mentions(both.only(*_COMPARED))}
    return [(rows[first], rows[second]) for first, second in ids if first in rows and second in rows]


def _given_on_the_way(pairs: list[tuple[Decision, Decision]]) -> list[Decision]:
    """Where one reviewer had added the other's mention by hand, before the reviews were compared."""
    wanted = {
        (second.document_id, reviewer.user_id, mention.segments): (mention.wording, second.pk)
        for first, second in pairs
        for reviewer, other in ((first, second), (second, first))
        for mention in other.resulting
        if all(each.segments != mention.segments for each in reviewer.resulting)
    }
    mentions = DecidedMention.objects.filter(
        wording__in={wording for wording, _ in wanted.values()},
        decision__document__in={document for document, _, _ in wanted},
        decision__stage=Decision.Stage.ONLY,
    )
    found = []
    for mention in mentions.select_related("decision"):
        row = mention.decision
        _, compared_at = wanted.get((row.document_id, row.user_id, mention.segments), ("", 0))
        if row.pk < compared_at and Decision.objects.filter(pk=row.pk).live(compared_at).exists():
            found.append(row)
    return found


def efforts(project: Project, user_id: int | None = None) -> list[Effort]:
    ways = single, bulk, completion = Decision.Way.SINGLE, Decision.Way.BULK, Decision.Way.COMPLETION
    whose = Q(user=user_id) if user_id else Q()
    wanted = Q(whose, project=project, kind=Decision.Kind.MENTIONS, way__in=ways)
    made = DecisionTally.objects.filter(wanted).values_list("user", "way").annotate(counted())
    counts = Counter({(person, way): count for person, way, count in made})
    counts -= Counter(Decision.objects.filter(wanted).undone().values_list("user", "way"))
    # Only the first row of an action has its time.
    actions = Decision.objects.filter(wanted, position=0).not_undone().order_by("-pk")
    people = User.objects.filter(pk__in={person for person, _ in counts}).order_by("username")
    newest = actions.filter(user=OuterRef("pk")).values("seconds")[:_NEWEST_ACTIONS]
    return [
        Effort(name, counts[person, single], counts[person, bulk], counts[person, completion], _median(times))
        for person, name, times in people.values_list("pk", "username", ArraySubquery(newest))
    ]


def _median(seconds: list[float | None]) -> float | None:
    timed = [each for each in seconds if each is not None]
    return median(timed) if timed else None


def _kappa(labels: list[tuple[str, str]]) -> float | None:
    if len({label for pair in labels for label in pair}) < 2:
        return None
    # It takes most of a second to import, and only this page needs it.
    from sklearn.metrics import cohen_kappa_score

    return float(cohen_kappa_score(*zip(*labels, strict=True)))
