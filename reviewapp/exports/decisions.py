"""Ledgers in bulk. They equal those of `review.ledger.ledgers`, and load faster.

Joining would build a user for each decision.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import orjson

from reviewapp.accounts.models import User
from reviewapp.conditions import among
from reviewapp.exports.evidence import raw
from reviewapp.exports.instances import instances
from reviewapp.projects.models import Document
from reviewapp.review.ledger import Ledger
from reviewapp.review.models import DecidedMention, Decision


def ledgers(documents: Sequence[Document], up_to: int) -> dict[int, Ledger]:
    rows: dict[int, list[Decision]] = {document.pk: [] for document in documents}
    live = Decision.objects.filter(among("document", list(rows))).live(up_to)
    decisions = instances(live.annotate(shown_json=raw("shown")).order_by("pk"), defer=("shown", "token"))
    users = User.objects.in_bulk({row.user_id for row in decisions})
    mentions = defaultdict(list)
    for mention in instances(DecidedMention.objects.filter(among("decision", [row.pk for row in decisions]))):
        mentions[mention.decision_id].append(mention)
    for row in decisions:
        Decision.user.field.set_cached_value(row, users[row.user_id])
        row.resulting = mentions[row.pk]
        rows[row.document_id].append(row)
    return {pk: Ledger(tuple(each)) for pk, each in rows.items()}


def shown(row: Decision) -> dict[str, Any]:
    """What the person saw, for a row of these ledgers."""
    seen: dict[str, Any] = orjson.loads(vars(row)["shown_json"])
    return seen
