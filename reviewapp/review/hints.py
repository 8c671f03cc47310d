"""Earlier decisions on the same words, as far as a person may know of them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from reviewapp.conditions import Where
from reviewapp.learning import rulings
from reviewapp.prepared import prepared
from reviewapp.projects.models import Membership
from reviewapp.review.models import Decision

_SHOWN = 3

_ON_WORDING = """{0} IN (
    (SELECT id FROM review_decision WHERE project_id = {1} AND wording = {2} ORDER BY id DESC LIMIT 100)
    UNION (
        SELECT decision_id FROM review_decidedmention said JOIN review_decision made ON made.id = decision_id
        WHERE project_id = {1} AND said.wording = {2} ORDER BY said.id DESC LIMIT 100
    )
)"""
# The rest of a bulk action says what its hidden or disputed part says, so it goes by the token.
_MAY_BE_KNOWN = """NOT EXISTS (
    SELECT FROM review_decision part JOIN review_pending waiting ON waiting.decision_id = part.id
    WHERE part.token = {0} AND (waiting.needs = 'adjudication' OR part.user_id <> {1})
)"""


@dataclass(frozen=True, slots=True)
class Hint:
    codes: tuple[str, ...] | None
    """Empty: no concept exists. None: not a mention."""
    count: int
    ruled: bool = False
    """The lead's ruling, which comes first however people have decided."""


def earlier(member: Membership, wording: str, *, besides: int = 0, own_only: bool = False) -> list[Hint]:
    """Any ruling, then the commonest of the newest answers. A second review passes `own_only`."""
    said = _said(member, own_only, wording=wording)
    # A moved boundary results in other words, and says nothing that could be repeated here.
    answers: Counter[tuple[str, ...] | None] = Counter(
        None if codes is None else tuple(sorted(codes))
        for pk, words, codes in said
        if pk != besides and words in (wording, None)
    )
    ruling = rulings.on(member.project_id, wording)
    first = [Hint(ruling.codes, answers.pop(ruling.codes, 0), ruled=True)] if ruling else []
    return first + [Hint(codes, count) for codes, count in answers.most_common(_SHOWN - len(first))]


@prepared
def _said(member: Membership, own_only: bool, *, wording: str) -> QuerySet[Decision, Any]:
    rows = Decision.objects.live().filter(
        Where(_ON_WORDING, "pk", member.project_id, wording),
        Where(_MAY_BE_KNOWN, "token", member.user_id),
        project=member.project_id,
        kind=Decision.Kind.MENTIONS,
    )
    # Among everyone's decisions, a pair of reviews counts once.
    rows = rows.filter(user=member.user_id) if own_only else rows.filter(first=None)
    return rows.order_by("-pk").values_list("pk", "mentions__wording", "mentions__codes")
