"""Where a wording was decided, for the lead to judge it in context."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import IntegerField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Greatest, Substr

from pipeline.text.spans import Segments, as_segments
from reviewapp.projects.models import Project
from reviewapp.review import passages, wordings
from reviewapp.review.models import DecidedMention, Decision, DecisionQuerySet, Pending
from reviewapp.review.sent_mentions import LONGEST_MENTION

_OF_A_KIND = 20


@dataclass(frozen=True, slots=True)
class Place:
    document: int
    key: str
    segments: Segments
    snippet: passages.Snippet
    codes: list[str] | None
    """None is "not a mention"."""


def places(project: Project, wording: str) -> list[Place]:
    """The newest confirmations, then the newest rejections. A first review stays blind."""
    hidden = Pending.objects.filter(project=project, needs=Pending.Needs.SECOND)
    # The rest of a bulk action says what its hidden part says.
    decisions = wordings.learnable_decisions(project).exclude(token__in=hidden.values("decision__token"))
    return [*_confirmed(decisions, wording), *_rejected(decisions, wording)]


def _confirmed(decisions: DecisionQuerySet, wording: str) -> list[Place]:
    rows = DecidedMention.objects.filter(wording=wording, decision__in=decisions)
    unused = ("decision__shown", *(f"decision__document__{name}" for name in ("text", "gold", "metadata")))
    newest = rows.select_related("decision__document").defer(*unused).order_by("-pk")[:_OF_A_KIND]
    return [
        Place(row.decision.document_id, row.decision.document.key, row.segments, snippet, row.codes)
        for row, snippet in passages.decided_with_snippets(newest)
    ]


def _rejected(decisions: DecisionQuerySet, wording: str) -> Iterator[Place]:
    rows = decisions.filter(kind=Decision.Kind.MENTIONS, wording=wording, mentions=None)
    # A quote that was never placed has no context.
    placed = rows.exclude(replaces__0=[])
    begin = Greatest(Cast(KT("replaces__0__0__0"), IntegerField()) - LONGEST_MENTION, 0)
    piece = Substr("document__text", begin + 1, 3 * LONGEST_MENTION)
    found = placed.annotate(begin=begin, piece=piece).order_by("-pk")[:_OF_A_KIND]
    for document, key, replaces, text, offset in found.values_list(
        "document", "document__key", "replaces", "piece", "begin"
    ):
        segments = as_segments(replaces[0])
        yield Place(document, key, segments, passages.snippet(text, segments, offset), None)
