"""Earlier decisions on the same words, as far as a person may know of them."""

from collections import Counter
from dataclasses import dataclass

from reviewapp.projects.models import Membership
from reviewapp.review.ledger import Ledger
from reviewapp.review.wordings import decisions_on, opinions

_NEWEST = 50
_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Hint:
    codes: tuple[str, ...] | None
    """As in `Opinion`."""
    count: int


def earlier(member: Membership, wording: str, *, besides: int = 0, own_only: bool = False) -> list[Hint]:
    """The commonest answers among the newest decisions. A second review passes `own_only`."""
    ledger = Ledger(tuple(decisions_on(member.project, [wording], newest=_NEWEST)))
    # The rest of a bulk action says what its hidden part says.
    hidden = {row.token for row in ledger.hidden_from(member.user)}
    hidden |= {row.token for pair in ledger.disputes for row in pair}
    known = [
        row
        for row in ledger.in_force
        if row.pk != besides and row.token not in hidden and (row.user_id == member.user_id or not own_only)
    ]
    # A moved boundary says nothing that could be repeated here.
    answers = Counter(
        each.codes
        for each in opinions(known)
        if each.wording == wording and (each.codes is not None or not each.decision.mentions.all())
    )
    return [Hint(codes, count) for codes, count in answers.most_common(_SHOWN)]
