"""A person's actions, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from reviewapp.projects.models import Project
from reviewapp.review import lines
from reviewapp.review.models import Decision
from reviewapp.vocabularies.models import Concept


@dataclass(frozen=True, slots=True)
class Entry:
    row: Decision
    """The action's first row."""
    summary: str
    others: int
    """How many more decisions the action made."""
    undone: bool
    live: bool


def entries(project: Project, firsts: Sequence[Decision]) -> list[Entry]:
    rows = Decision.objects.filter(project=project, token__in=[row.token for row in firsts])
    tallies = rows.values_list("token").annotate(made=Count("pk"), standing=Count("pk", filter=Q(undo=None)))
    sizes = {token: (made, standing) for token, made, standing in tallies}
    live = set(rows.live().values_list("token", flat=True))
    return [
        Entry(row, summary, sizes[row.token][0] - 1, not sizes[row.token][1], row.token in live)
        for row, summary in zip(firsts, summaries(firsts), strict=True)
    ]


def summaries(rows: Sequence[Decision]) -> list[str]:
    """Load the rows with their mentions."""
    codes = {code for row in rows for mention in row.resulting for code in mention.codes}
    concepts = Concept.objects.filter(vocabulary__in={row.vocabulary_id for row in rows}, code__in=codes)
    names = dict(concepts.values_list("code", "name"))
    return [_summary(row, names) for row in rows]


def _summary(row: Decision, names: dict[str, str]) -> str:
    match row.kind:
        case Decision.Kind.COMPLETE:
            return "Marked the text complete"
        case Decision.Kind.NOTE:
            return f"Left a note on “{row.quote}”"
        case Decision.Kind.REFERRAL:
            return f"Passed “{row.quote}” to the lead"
    said = [
        f"“{each.quote}” → {lines.label(each.codes, names)}{' (denied)' if each.denied else ''}"
        for each in row.resulting
    ]
    return "; ".join(said) or f"“{row.quote}” → {lines.label(None, names)}"
