"""Actions that reach several entity types. Each is written, repeated and undone as one."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction

from pipeline.documents import Annotation
from pipeline.text.spans import Span
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.entity_types import type_with_id
from reviewapp.projects.models import Project
from reviewapp.review import completing, deciding
from reviewapp.review.actions import token_in
from reviewapp.review.deciding import Subject
from reviewapp.review.models import Decision


@transaction.atomic
def change_type(
    *,
    user: User,
    project: Project,
    subject: Subject,
    to: Project,
    mentions: Sequence[Annotation],
    token: UUID | None = None,
    shown: Mapping[str, Any] | None = None,
    chosen_from: Mapping[str, Any] | None = None,
    seconds: float | None = None,
) -> list[Decision]:
    """The subject is not a mention of this type, and the `mentions` are of the type `to`.

    A mention that is only being added leaves this type as it is. The new mentions' decision comes last.
    """
    if project.whole_text:
        raise UserError("A whole text has a record of every type, so there is no type to change.")
    token, rejection = token or uuid4(), []
    if subject.segments is not None:
        rejection = deciding.decide(
            user=user,
            project=project,
            subject=subject,
            mentions=[],
            token=token,
            shown=shown,
            seconds=seconds,
        )
    return rejection + deciding.decide(
        user=user,
        project=to,
        subject=Subject(subject.document_id),
        mentions=mentions,
        token=token_in(to, project, token),
        shown=chosen_from,
    )


@transaction.atomic
def complete(
    *, user: User, project: Project, document_id: int, stretch: Span, seen: Mapping[int, str], token: UUID
) -> None:
    """`seen` has the id of each type to mark the text complete for, with the fingerprint of its marks."""
    for pk, fingerprint in seen.items():
        own = type_with_id(project, pk)
        try:
            completing.complete(
                user=user,
                project=own,
                document_id=document_id,
                stretch=stretch,
                seen=fingerprint,
                token=token_in(own, project, token),
            )
        except UserError as refusal:
            if own == project:
                raise
            raise type(refusal)(f"{own.type_name}: {refusal}") from refusal
