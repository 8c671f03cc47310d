"""Where a project stands, and what it needs next."""

from dataclasses import dataclass
from enum import IntEnum

from django.db.models import OuterRef, QuerySet, Subquery, Sum

from reviewapp.projects.models import Corpus, Project
from reviewapp.review import progress
from reviewapp.runs.models import Run
from reviewapp.vocabularies.branches import named_branches
from reviewapp.vocabularies.models import Vocabulary


class Step(IntEnum):
    VOCABULARY = 1
    CORPUS = 2
    RUN = 3
    REVIEW = 4
    EXPORT = 5


@dataclass(frozen=True, slots=True)
class Standing:
    vocabulary: Vocabulary | None
    corpora: list[Corpus]
    runs: list[Run]
    """The active run of each corpus, newest first."""
    counts: progress.Counts
    lost_branches: list[str]

    @property
    def running(self) -> bool:
        return any(run.state == Run.State.RUNNING for run in self.runs)

    @property
    def done(self) -> dict[Step, bool]:
        return {
            Step.VOCABULARY: self.vocabulary is not None,
            Step.CORPUS: bool(self.corpora),
            Step.RUN: bool(self.runs),
            Step.REVIEW: self.counts.reviewed > 0 or (self.counts.shipped > 0 and not self.counts.held),
            Step.EXPORT: False,
        }

    @property
    def next_step(self) -> Step:
        return next(step for step, done in self.done.items() if not done)

    @property
    def guided(self) -> bool:
        return self.next_step < Step.EXPORT


def standing(project: Project) -> Standing:
    return Standing(
        vocabulary=Vocabulary.current_in(project),
        corpora=list(project.corpora.order_by("-pk")),
        runs=list(project.runs.filter(active=True).select_related("corpus").order_by("-number")),
        counts=progress.counts(project),
        lost_branches=[code for code, concept in named_branches(project).items() if concept is None],
    )


def counted_corpora(project: Project) -> QuerySet[Corpus]:
    active = Run.objects.filter(corpus=OuterRef("pk"), active=True)
    return project.corpora.annotate(
        document_count=Sum("document_tallies__rows", default=0), run_number=Subquery(active.values("number"))
    ).order_by("-pk")
