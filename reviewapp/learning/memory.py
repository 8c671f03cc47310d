"""A run's memory: the project's decisions and the lead's rulings, as they stood when the run started."""

from functools import lru_cache

from pipeline.memory import Memory, MemoryEntry
from pipeline.vocabulary import Vocabulary
from reviewapp.learning import rulings
from reviewapp.learning.index import WordingIndex
from reviewapp.learning.memory_entries import codes_of, of_decisions, of_rulings
from reviewapp.projects.models import Erasure
from reviewapp.review import wordings
from reviewapp.runs.models import Run
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.succession import Succession


def memory_of(run: Run) -> Memory:
    """A worker builds it once a run, and again after a deletion, which takes decisions and vectors away."""
    return _built(run, Erasure.objects.filter(in_project=run.project_id, state=Erasure.State.DONE).count())


@lru_cache(maxsize=4)
def _built(run: Run, erasures: int) -> Memory:
    vocabulary = loading.vocabulary(
        run.vocabulary, run.config.branches, run.config.synonyms, run.config.language
    )
    known = entries(run, vocabulary)
    return Memory(known, WordingIndex(run.vectors, known, vocabulary) if known else None)


def entries(run: Run, vocabulary: Vocabulary) -> dict[str, MemoryEntry]:
    """A ruling stands in place of the decisions on its wording."""
    said = wordings.observations(run.project, run.last_decision)
    ruled = list(rulings.in_force(run.project_id, run.last_ruling))
    replaced = Succession(vocabulary).replacements(codes_of(said, ruled))
    return of_decisions(said, replaced) | of_rulings(ruled, replaced)
