"""The memory as it stands, for people to look at."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import TextChoices

from pipeline.learning.memory import Codes, Entry, remember, ruled
from reviewapp.learning import rulings
from reviewapp.projects.models import Project
from reviewapp.review import wordings


class Effect(TextChoices):
    """What a wording's entry does to the next run."""

    SETTLED = "settled", "Settled"
    TENTATIVE = "tentative", "Decided once"
    QUESTION = "question", "In question"
    SUPPRESSED = "suppressed", "Not proposed"


@dataclass(frozen=True, slots=True)
class Remembered:
    wording: str
    decided: Entry
    ruling: Entry | None = None

    @property
    def entry(self) -> Entry:
        return self.ruling or self.decided

    @property
    def effect(self) -> Effect:
        if self.entry.conflicting:
            return Effect.QUESTION
        if self.entry.suppressed:
            return Effect.SUPPRESSED
        return Effect.TENTATIVE if self.entry.settled is None else Effect.SETTLED

    @property
    def answers(self) -> list[tuple[Codes | None, int]]:
        """What people said, with the number of documents, commonest first. None is "not a mention"."""
        said = [*self.decided.answers.items(), (None, self.decided.rejections)]
        return sorted((each for each in said if each[1]), key=lambda each: -each[1])

    @property
    def documents(self) -> int:
        return self.decided.confirmations + self.decided.rejections

    @property
    def codes(self) -> set[str]:
        return {code for codes in (*self.decided.answers, *self.entry.answers) for code in codes}


def remembered(project: Project, only: Collection[str] | None = None) -> list[Remembered]:
    """Every wording, or `only` these, the most often decided first."""
    decided = remember(wordings.sayings(project, wordings=only))
    rows = rulings.in_force(project.pk)
    rows = rows if only is None else rows.filter(wording__in=only)
    said = {row.wording: ruled(row.words, row.codes) for row in rows}
    found = (Remembered(key, decided.get(key, Entry(key)), said.get(key)) for key in decided.keys() | said)
    # A first review that waits for its second is not shown to anyone.
    shown = (each for each in found if each.ruling or each.documents or each.decided.conflicting)
    return sorted(shown, key=lambda each: (-each.documents, each.wording))
