"""Decisions whose codes the project's current release has retired or lost, and correcting them."""

from collections import Counter
from collections.abc import Collection
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from pipeline.documents import Annotation
from reviewapp.projects.access import Can, require
from reviewapp.projects.models import Membership
from reviewapp.review import results
from reviewapp.review.actions import Conflict, acting
from reviewapp.review.deciding import Decider, Subject
from reviewapp.review.models import DecidedMention, Decision, Pending
from reviewapp.vocabularies import succession
from reviewapp.vocabularies.models import Vocabulary


def counts(lead: Membership) -> dict[str, int]:
    """How many decided mentions have each such code, the commonest first."""
    if (vocabulary := Vocabulary.current_in(lead.project)) is None:
        return {}
    # Whether a decision stands is the costly question, so it is asked only of the few with such a code.
    ever = DecidedMention.objects.filter(decision__project=lead.project_id).values_list("codes", flat=True)
    lost = succession.unusable(vocabulary, {code for codes in ever.order_by().distinct() for code in codes})
    tally: Counter[str] = Counter()
    for codes, count in mentions(lead, lost).order_by().values_list("codes").annotate(Count("pk")):
        tally.update(dict.fromkeys(lost.intersection(codes), count))
    return dict(sorted(tally.items(), key=lambda pair: (-pair[1], pair[0])))


def mentions(lead: Membership, codes: Collection[str]) -> QuerySet[DecidedMention]:
    """The mentions in force with any of the codes, but for first reviews that the lead may yet second."""
    hidden = Q(needs=Pending.Needs.SECOND) & ~Q(decision__user=lead.user_id)
    waiting = Pending.objects.filter(project=lead.project_id)
    decisions = (
        Decision.objects.filter(pk=OuterRef("decision"), project=lead.project_id)
        .live()
        # Of two reviews the first stands for both, unless they disagree.
        .exclude(Exists(Decision.objects.filter(pk=OuterRef("first")).live()))
        .exclude(pk__in=waiting.filter(needs=Pending.Needs.ADJUDICATION).values("decision"))
        .exclude(token__in=waiting.filter(hidden).values("decision__token"))
    )
    return DecidedMention.objects.filter(Exists(decisions), codes__overlap=list(codes))


def recode(
    *, lead: Membership, code: str, successor: str, chosen: Collection[int], token: UUID | None = None
) -> list[Decision]:
    """Put `successor` in the place of `code` in the chosen mentions, as one action that can be undone.

    A mention that somebody has changed meanwhile is left as it is. So is a second one of the same decision.
    """
    user, project = lead.user, lead.project
    require(user, project, Can.MANAGE)
    rows = mentions(lead, [code]).filter(pk__in=chosen).select_related("decision")
    by_decision = {row.decision_id: row for row in rows}
    way = Decision.Way.BULK if len(by_decision) > 1 else Decision.Way.SINGLE
    with acting(user, project, token, {row.decision.document_id for row in by_decision.values()}) as action:
        if not action.repeated:
            results.check_codes(action.vocabulary, project.branches, [Annotation((), (successor,))])
            decider = Decider(action, [])
            for pk, row in by_decision.items():
                # Any other retired code of the mention stays, and is corrected under its own entry.
                codes = tuple(successor if each == code else each for each in row.codes)
                subject = Subject(row.decision.document_id, row.segments, seen=pk)
                try:
                    decider.decide(subject, [Annotation(row.segments, codes, row.denied)], way)
                except Conflict:
                    continue
    return action.rows
