"""Earlier decisions on the same words, as far as a person may know of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from reviewapp.conditions import Where
from reviewapp.learning import rulings
from reviewapp.prepared import prepared
from reviewapp.projects.models import Membership
from reviewapp.review.models import Decision
from reviewapp.vocabularies import succession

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


def earlier(
    member: Membership,
    wording: str,
    *,
    besides: int = 0,
    own_only: bool = False,
    usable: Set[str] = frozenset(),
) -> list[Hint]:
    """Any ruling, then the commonest of the newest answers. A second review passes `own_only`.

    Codes that the caller knows to be `usable` are not looked up, which spares most key presses two queries.
    """
    said = _said(member, own_only, wording=wording)
    # A moved boundary results in other words, and says nothing that could be repeated here.
    given = [codes for pk, words, codes in said if pk != besides and words in (wording, None)]
    ruling = rulings.on(member.project_id, wording)
    ruled = [ruling.codes] if ruling else []
    codes = {code for answer in (*given, *ruled) for code in answer or ()}
    replaced = succession.replacements(member.project, codes - usable)
    answers = Counter(_still_possible(given, replaced))
    first = [Hint(each, answers.pop(each, 0), ruled=True) for each in _still_possible(ruled, replaced)]
    return first + [Hint(each, count) for each, count in answers.most_common(_SHOWN - len(first))]


def _still_possible(
    answers: Iterable[Sequence[str] | None], replaced: succession.Replacements
) -> Iterator[tuple[str, ...] | None]:
    """Retired codes give way to their replacements. An answer that would be refused is not suggested."""
    for codes in answers:
        if codes is None:
            yield None
        elif all(replaced.get(code, code) for code in codes):
            yield succession.followed(codes, replaced)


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
