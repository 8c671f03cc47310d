"""What people have said about the same words across a project."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db.models import Max, Q

from reviewapp.projects.models import Project
from reviewapp.review.ledger import PAIRED, Ledger
from reviewapp.review.models import DecidedMention, Decision

_DOCUMENTS_TO_SETTLE = 2


@dataclass(frozen=True, slots=True)
class _Opinion:
    wording: str
    codes: tuple[str, ...] | None
    """Empty: no concept exists. None: these words, as they were put, are not a mention there."""
    decision: Decision


def latest_decision_id(project: Project) -> int:
    """The id of the project's newest decision or undo, or 0."""
    return Decision.objects.filter(project=project).aggregate(newest=Max("pk"))["newest"] or 0


def settled(project: Project, up_to: int, wordings: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Those of the wordings that got the same codes in two documents, and never anything else.

    A rejection, a moved boundary and an open disagreement each conflict. A first review that still
    waits for its second can conflict, but settles nothing.
    """
    ledger = Ledger(tuple(_decisions_on(project, wordings, up_to)))
    awaiting = {row.pk for row in ledger.awaiting}
    answers: dict[str, set[tuple[str, ...] | None]] = defaultdict(set)
    documents: dict[str, set[int]] = defaultdict(set)
    for opinion in _opinions(ledger.decisions):
        answers[opinion.wording].add(opinion.codes)
        if opinion.decision.pk not in awaiting:
            documents[opinion.wording].add(opinion.decision.document_id)
    for opinion in _opinions([review for pair in ledger.disputes for review in pair]):
        answers[opinion.wording].add(None)
    return {
        wording: codes
        for wording in wordings
        if len(answers[wording]) == 1 and len(documents[wording]) >= _DOCUMENTS_TO_SETTLE
        for codes in answers[wording]
        if codes is not None
    }


def _decisions_on(project: Project, wordings: Collection[str], up_to: int) -> list[Decision]:
    """The live decisions that were asked about one of the wordings, or resulted in one, with their pairs."""
    asked = Decision.objects.filter(project=project, wording__in=wordings).values("pk")
    answered = DecidedMention.objects.filter(wording__in=wordings).order_by().values("decision")
    live = Decision.objects.filter(project=project, kind=Decision.Kind.MENTIONS).live(up_to)
    live = live.defer("shown").prefetch_related("mentions")
    rows = {row.pk: row for row in live.filter(pk__in=asked.union(answered))}
    if firsts := {pk for row in rows.values() if row.stage in PAIRED for pk in (row.pk, row.first_id) if pk}:
        rows |= {row.pk: row for row in live.filter(Q(pk__in=firsts) | Q(first__in=firsts))}
    return [rows[pk] for pk in sorted(rows)]


def _opinions(decisions: Collection[Decision]) -> Iterator[_Opinion]:
    for decision in decisions:
        mentions = decision.mentions.all()
        for mention in mentions:
            yield _Opinion(mention.wording, tuple(sorted(mention.codes)), decision)
        if decision.wording and all(mention.wording != decision.wording for mention in mentions):
            yield _Opinion(decision.wording, None, decision)
