"""Training a learner from lessons, and scoring one on lessons that it never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from pipeline.documents import Annotation
from pipeline.learning.clues import clues
from pipeline.learning.learner import Habits, Learner
from pipeline.learning.lessons import Lesson
from pipeline.learning.memory import Memory
from pipeline.learning.ranker import Ranker, Table, fit_ranker
from pipeline.learning.trust import Outcome, as_annotation, outcomes
from pipeline.learning.workshop import Workshop
from pipeline.linking.link import Linker
from pipeline.measure.codes import right_code
from pipeline.measure.counts import Tally
from pipeline.measure.scoring import score_document
from pipeline.process import process
from pipeline.readers.reading import in_context
from pipeline.records import Mention
from pipeline.text.spans import overlap, quote_of

__all__ = ["Marks", "TooFewLessons", "Workshop", "kept_out", "out_of_fold", "scored", "train"]

Progress = Callable[[float], None]

FEWEST_MENTIONS = 10
_MENTIONS_TO_PROPOSE = 10
_MENUS_TO_RANK = 60
_MEMORY_FOLDS, _TRUST_FOLDS, _KEPT_OUT = 10, 2, 10
_NESTED_SHARE = 0.01


class TooFewLessons(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Marks:
    """For exact span and code. A figure with nothing to divide by is None."""

    precision: float | None
    recall: float | None
    f1: float | None
    documents: int
    mentions: int


def _silent(_: float) -> None:
    pass


def kept_out(lessons: Sequence[Lesson]) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons to train on, and about a tenth to score on. A document stays on its side for good."""
    out = [each.draw("kept out", _KEPT_OUT) == 0 for each in lessons]
    return (
        [each for each, kept in zip(lessons, out, strict=True) if not kept],
        [each for each, kept in zip(lessons, out, strict=True) if kept],
    )


def train(workshop: Workshop, lessons: Sequence[Lesson], progress: Progress = _silent) -> Learner:
    if (count := sum(len(each.mentions) for each in lessons)) < FEWEST_MENTIONS:
        raise TooFewLessons(f"Training needs {FEWEST_MENTIONS} confirmed mentions, and there are {count}.")
    from pipeline.learning.fitting import fit
    from pipeline.learning.tagger import NetworkTagger

    apart = list(_with_others_memory(workshop, lessons))
    ranker = _ranker(workshop, apart)
    clued = [(lesson, clues(lesson.text, workshop.vocabulary, memory)) for lesson, memory in apart]
    tagger = NetworkTagger(*fit(workshop.base_model, clued, workshop.config.seed, progress, workshop.device))
    return Learner(tagger, ranker, _habits(lessons))


def scored(
    workshop: Workshop, learner: Learner | None, known: Sequence[Lesson], unseen: Sequence[Lesson]
) -> Marks:
    """With a memory of `known`. A record counts only where a lesson says whether it is right."""
    memory, tally = workshop.memory(known), Tally()
    for lesson in unseen:
        records = process(workshop.context(lesson, memory, learner)).records
        decided = [as_annotation(each) for each in records if lesson.is_decided(each.mention.segments)]
        tally += score_document(decided, lesson.mentions, workshop.vocabulary).counts.exact.coded
    return Marks(tally.precision, tally.recall, tally.f1, len(unseen), tally.gold)


def out_of_fold(
    workshop: Workshop, lessons: Sequence[Lesson], with_learner: bool, progress: Progress = _silent
) -> list[Outcome]:
    """What becomes of complete text under a memory, and a learner, that never saw its document."""
    folds, found = _TRUST_FOLDS if with_learner else _MEMORY_FOLDS, []
    for fold in range(folds):
        unseen = [each for each in lessons if each.draw("trust", folds) == fold and each.complete]
        known = [each for each in lessons if each.draw("trust", folds) != fold]
        if not unseen or (with_learner and sum(len(each.mentions) for each in known) < FEWEST_MENTIONS):
            continue

        def of_all(share: float, fold: int = fold) -> None:
            progress((fold + share) / folds)

        learner, memory = train(workshop, known, of_all) if with_learner else None, workshop.memory(known)
        for lesson in unseen:
            records = process(workshop.context(lesson, memory, learner)).records
            found += outcomes(lesson, records, workshop.vocabulary)
        of_all(1.0)
    return found


def _with_others_memory(workshop: Workshop, lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Memory]]:
    """A memory that had seen a document would always be right about it, and training would learn that."""
    sides = [each.draw("memory", _MEMORY_FOLDS) for each in lessons]
    for fold in sorted(set(sides)):
        memory = workshop.memory(each for each, side in zip(lessons, sides, strict=True) if side != fold)
        yield from ((each, memory) for each, side in zip(lessons, sides, strict=True) if side == fold)


def _habits(lessons: Sequence[Lesson]) -> Habits:
    mentions = [(lesson, each.segments) for lesson in lessons for each in lesson.mentions]
    pairs = (pair for lesson in lessons for pair in combinations(lesson.mentions, 2))
    nested = sum(overlap(a.segments, b.segments) > 0 for a, b in pairs)
    return Habits(
        proposes=sum(lesson.is_complete(place) for lesson, place in mentions) >= _MENTIONS_TO_PROPOSE,
        nests=nested > _NESTED_SHARE * len(mentions),
    )


def _ranker(workshop: Workshop, apart: Sequence[tuple[Lesson, Memory]]) -> Ranker | None:
    """None unless, fitted on either half of the documents, it beats the first line on the other."""
    halves: list[list[tuple[Table, list[bool]]]] = [[], []]
    for lesson, memory in apart:
        halves[lesson.draw("ranker", 2)] += _menus(workshop, lesson, memory)
    if min(map(len, halves)) < _MENUS_TO_RANK / 2:
        return None

    def fitted(menus: list[tuple[Table, list[bool]]]) -> Ranker:
        return fit_ranker([table for table, _ in menus], [right for _, right in menus], workshop.config.seed)

    gain = sum(
        right[ranker.chances(table).argmax()] - right[0]
        for ranker, other in zip(map(fitted, halves), reversed(halves), strict=True)
        for table, right in other
    )
    return fitted(halves[0] + halves[1]) if gain > 0 else None


def _menus(workshop: Workshop, lesson: Lesson, memory: Memory) -> list[tuple[Table, list[bool]]]:
    """For each wording that the lesson codes: its menu's features, and which lines are right."""
    context = workshop.context(lesson, memory)
    coded = {
        in_context(context, Mention(each.segments, quote_of(lesson.text, each.segments), frozenset())): each
        for each in lesson.mentions
        if each.answered or each.codes
    }
    linker = Linker(context, list(coded))
    truths = {mention.words: (linker.menu(mention), truth) for mention, truth in coded.items()}
    return [
        (
            linker.tables[words],
            [right_code(Annotation((), (line.code,)), truth, context.vocabulary) for line in menu],
        )
        for words, (menu, truth) in truths.items()
        if menu
    ]
