"""What a run may know: the project's decisions and the lead's rulings, as they stood when it started."""

from dataclasses import replace
from functools import cache, lru_cache

from pipeline.learning.memory import Entry, Memory, remember, ruled
from pipeline.vocabulary import Vocabulary
from reviewapp.erasure.models import Erasure
from reviewapp.learning import rulings
from reviewapp.learning.index import WordingIndex
from reviewapp.learning.lessons import current_codes
from reviewapp.review import wordings
from reviewapp.runs.models import Run
from reviewapp.vocabularies import loading


def memory_of(run: Run) -> Memory:
    """A worker builds it once a run, and again after a deletion, which takes decisions and vectors away."""
    return _built(run, Erasure.objects.filter(in_project=run.project_id, state=Erasure.State.DONE).count())


@lru_cache(maxsize=4)
def _built(run: Run, erasures: int) -> Memory:
    vocabulary = loading.vocabulary(run.vocabulary, run.config.branches, run.config.synonyms)
    known = entries(run, vocabulary)
    return Memory(known, WordingIndex(run.vectors, known, vocabulary) if known else None)


def entries(run: Run, vocabulary: Vocabulary) -> dict[str, Entry]:
    """A ruling stands in place of the decisions on its wording."""

    @cache
    def in_this_release(codes: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return codes and current_codes(codes, vocabulary)

    said = wordings.sayings(run.project, run.last_decision)
    known = remember(replace(each, codes=in_this_release(each.codes)) for each in said)
    for ruling in rulings.in_force(run.project_id, run.last_ruling):
        known[ruling.wording] = ruled(ruling.words, in_this_release(ruling.codes))
    return {key: _doubted_if_unusable(entry, vocabulary) for key, entry in known.items()}


def _doubted_if_unusable(entry: Entry, vocabulary: Vocabulary) -> Entry:
    """Words whose concept is retired, lost or outside the branches are still found, but are asked again."""
    usable = all(vocabulary.allows(code) for codes in entry.answers for code in codes)
    return entry if usable else replace(entry, conflicting=True)
