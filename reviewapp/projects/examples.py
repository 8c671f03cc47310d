"""Worked examples: short marked texts that go into every reading prompt."""

from collections.abc import Sequence
from itertools import pairwise

from django.db import transaction

from pipeline.documents import Annotation
from pipeline.text.spans import quote_of
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, log, require
from reviewapp.projects.models import Project, WorkedExample

MOST_EXAMPLES = 5
MOST_CHARACTERS = 600
MOST_MENTIONS = 20


@transaction.atomic
def save_example(
    *,
    user: User,
    project: Project,
    text: str,
    mentions: Sequence[Annotation],
    example: WorkedExample | None = None,
) -> WorkedExample:
    """Add an example, or rewrite `example`. One with no mentions shows the model what to pass over."""
    require(user, project, Can.MANAGE)
    _check(text, mentions)
    if example and example.project_id != project.pk:
        raise UserError("That example belongs to another project.")
    if example is None and project.examples.count() >= MOST_EXAMPLES:
        raise UserError(f"A project can have {MOST_EXAMPLES} worked examples. Remove one first.")
    denials = {mention.segments: mention.denied for mention in mentions}
    stored = [{"spans": list(map(list, spans)), "denied": denials[spans]} for spans in sorted(denials)]
    saved = example or WorkedExample(project=project)
    saved.text, saved.mentions = text, stored
    saved.save()
    log(user, project, "changed a worked example" if example else "added a worked example")
    return saved


@transaction.atomic
def remove_example(*, user: User, example: WorkedExample) -> None:
    require(user, example.project, Can.MANAGE)
    example.delete()
    log(user, example.project, "removed a worked example")


def _check(text: str, mentions: Sequence[Annotation]) -> None:
    if not text.strip():
        raise UserError("An example needs a text.")
    if len(text) > MOST_CHARACTERS:
        raise UserError(
            f"This text has {len(text):,} characters. Examples go into every prompt, "
            f"so the limit is {MOST_CHARACTERS}."
        )
    if len(mentions) > MOST_MENTIONS:
        raise UserError(f"An example can have up to {MOST_MENTIONS} mentions.")
    for mention in mentions:
        edges = [-1, *(edge for span in mention.segments for edge in span), len(text) + 1]
        if any(a >= b for a, b in pairwise(edges)) or not quote_of(text, mention.segments).strip():
            raise UserError("A mention does not lie on words of the text. Remove it and mark it again.")
