"""What every change at the desk has in common: permission, locks, a token, and rows written together."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.accounts.models import User
from reviewapp.conditions import among
from reviewapp.errors import UserError
from reviewapp.prepared import execute, prepared
from reviewapp.projects.access import Can, require
from reviewapp.projects.models import Document, Project
from reviewapp.review.live_decisions import live_decisions_by_document
from reviewapp.review.models import DecidedMention, Decision
from reviewapp.review.settling import reconcile
from reviewapp.vocabularies.models import Vocabulary

_RELEASE = "DELETE FROM review_lease WHERE record_id = ANY(%s) AND user_id = %s"


class Conflict(UserError):
    """The person acted on something that has changed since they saw it. Nothing was written."""


class Action:
    """One thing that a person did, in one or more documents. Its rows are its own log."""

    def __init__(self, user: User, project: Project, token: UUID, documents: Sequence[Document]) -> None:
        self.user, self.project, self.token = user, project, token
        self.documents = {document.pk: document for document in documents}
        self.rows = _written(token=token)
        self.repeated = bool(self.rows)
        """It was saved before, and only the reply got lost. `rows` are those of that time."""
        if any((row.user_id, row.project_id) != (user.pk, project.pk) for row in self.rows):
            raise UserError("This request's token belongs to another action. Reload the page.")
        if (vocabulary := Vocabulary.current_in(project)) is None:
            raise UserError("This project has no vocabulary yet. Ask its lead to upload one.")
        self.vocabulary = vocabulary
        self.live_decisions = live_decisions_by_document(project, documents)
        self._mentions: list[DecidedMention] = []

    def add(self, row: Decision, mentions: Iterable[DecidedMention] = ()) -> None:
        row.project, row.vocabulary, row.user = self.project, self.vocabulary, self.user
        row.token, row.position = self.token, len(self.rows)
        self.rows.append(row)
        for mention in mentions:
            mention.decision = row
            self._mentions.append(mention)

    def write(self) -> None:
        Decision.objects.bulk_create(self.rows)
        DecidedMention.objects.bulk_create(self._mentions)
        for pk in {row.document_id for row in self.rows}:
            reconcile(self.project, self.documents[pk])
        if finished := [
            row.record_id for row in self.rows if row.record_id and row.kind != Decision.Kind.NOTE
        ]:
            execute(_RELEASE, [finished, self.user.pk])


def token_in(other: Project, project: Project, token: UUID) -> UUID:
    """The token that an action of one entity type has in another. Each leads back to the first."""
    return UUID(int=token.int ^ project.pk ^ other.pk)


@contextmanager
def acting(user: User, project: Project, token: UUID | None, document_ids: Iterable[int]) -> Iterator[Action]:
    """Lock the documents, and on the way out write what was added, unless the token was used before."""
    require(user, project, Can.REVIEW)
    ids = set(document_ids)
    with transaction.atomic():
        locked = _locked(documents=list(ids), project=project.home_id)
        if len(locked) != len(ids):
            raise Conflict("That document is no longer in this project.")
        action = Action(user, project, token or uuid4(), locked)
        yield action
        if not action.repeated:
            action.write()


@prepared
def _written(*, token: UUID) -> QuerySet[Decision]:
    return Decision.objects.filter(token=token).defer("shown").order_by("position")


@prepared
def _locked(*, documents: list[int], project: int) -> QuerySet[Document]:
    # In the order of their ids, so that two actions over many documents cannot deadlock.
    rows = (
        Document.objects.filter(among("pk", documents), corpus__project=project).order_by("pk").defer("gold")
    )
    return rows.select_for_update(no_key=True, of=["self"])
