"""Undo: a new row for each row of an action, so that the history stays whole."""

from uuid import UUID, uuid4

from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, require
from reviewapp.projects.models import Project
from reviewapp.review.actions import Conflict, acting
from reviewapp.review.ledger import Ledger
from reviewapp.review.models import Decision, DecisionQuerySet
from reviewapp.runs import rereading


def own_actions(user: User, project: Project) -> DecisionQuerySet:
    """The first row of each of a person's actions, newest first."""
    rows = Decision.objects.filter(project=project, user=user, position=0)
    return rows.exclude(kind=Decision.Kind.UNDO).exclude(way=Decision.Way.IMPORT).order_by("-pk")


def undo(
    *, user: User, project: Project, of: UUID | None = None, token: UUID | None = None
) -> list[Decision]:
    """Take back one of the user's actions, by default the newest that stands. Returns the rows undone.

    Of an action with many rows, those that somebody has since built on stay as they are.
    """
    own = Decision.objects.filter(project=project, user=user)
    token = token or uuid4()
    # A request that is sent again must not go one further back.
    of = of or own.filter(token=token, position=0).values_list("undoes__token", flat=True).first()
    of = of or own_actions(user, project).not_undone().values_list("token", flat=True).first()
    rows = Decision.objects.filter(project=project).exclude(kind=Decision.Kind.UNDO)
    made = rows.filter(token=of) if of else rows.none()
    if first := made.filter(position=0).exclude(user=user).first():
        # The lead may reopen text that somebody marked complete. Anything else is changed, not undone.
        require(user, project, Can.MANAGE)
        made = made if first.kind == Decision.Kind.COMPLETE else rows.none()
    documents = set(made.values_list("document", flat=True))
    if not documents:
        raise UserError("There is nothing to undo.")
    with acting(user, project, token, documents) as action:
        if not action.repeated:
            standing = list(made.not_undone().order_by("position"))
            obstacles = [_obstacle(row, action.ledgers[row.document_id]) for row in standing]
            if all(obstacles):
                raise Conflict(next(filter(None, obstacles), "That has been undone already."))
            for row, obstacle in zip(standing, obstacles, strict=True):
                if not obstacle:
                    action.add(Decision(document_id=row.document_id, kind=Decision.Kind.UNDO, undoes=row))
    undone = list(rows.filter(undo__token=action.token).prefetch_related("mentions").order_by("position"))
    for reopened in {row.document_id for row in undone if row.kind == Decision.Kind.COMPLETE}:
        rereading.read_reopened(reopened)
    return undone


def _obstacle(row: Decision, ledger: Ledger) -> str:
    if row not in ledger.rows or (row.supersedes and row.pk in ledger.seconds):
        return (
            "That decision has been changed since, so it stays. Earlier ones can be undone from your history."
        )
    later = Ledger(tuple(each for each in ledger.rows if each.pk > row.pk and each.token != row.token))
    asked = row.replaced[0] if row.replaced else None
    # Without its decision the record would be dropped from the complete text, unseen.
    if row.kind == Decision.Kind.MENTIONS and not row.supersedes and asked and later.covers(asked, ""):
        return "That text has been marked complete since. Change the mention in its document instead."
    return ""
