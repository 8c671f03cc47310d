"""Training the ranker on the menus of the mentions that people coded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.context import Context
from pipeline.documents import Annotation
from pipeline.learner.ranker import Ranker, Table, fit_ranker
from pipeline.learning.training_context import TrainingContext
from pipeline.linking.link import Linker
from pipeline.measure.codes import right_code
from pipeline.memory import Memory
from pipeline.readers.reading import in_context
from pipeline.records import Mention, MenuLine
from pipeline.text.spans import quote_of
from pipeline.training_examples import TrainingExample

_FEWEST_MENUS = 60


@dataclass(frozen=True, slots=True)
class LabelledMenu:
    table: Table
    right: list[bool]
    """For each line."""
    right_untrained: bool
    """Whether a right line comes first with no ranker."""
    no_concept: bool


def train_ranker(
    training: TrainingContext, with_memory: Sequence[tuple[TrainingExample, Memory]]
) -> Ranker | None:
    """None unless, fitted on either half of the documents, it beats the untrained order on the other."""
    halves: list[list[LabelledMenu]] = [[], []]
    for example, memory in with_memory:
        halves[example.fold("ranker", 2)] += labelled_menus(
            training.context(example, memory), example.mentions
        )
    if min(map(len, halves)) < _FEWEST_MENUS / 2:
        return None

    def fitted(menus: list[LabelledMenu]) -> Ranker:
        ranker = fit_ranker(
            [each.table for each in menus], [each.right for each in menus], training.config.seed
        )
        missed = [each.no_concept for each in menus if not any(each.right)]
        return replace(ranker, knows_no_concept=sum(missed) > len(missed) / 2)

    gain = sum(
        menu.right[ranker.chances(menu.table).argmax()] - menu.right_untrained
        for ranker, other in zip(map(fitted, halves), reversed(halves), strict=True)
        for menu in other
    )
    return fitted(halves[0] + halves[1]) if gain > 0 else None


def labelled_menus(context: Context, mentions: Sequence[Annotation]) -> list[LabelledMenu]:
    """One for each wording and answer, since repeats would count one decision several times."""
    coded = {
        in_context(context, Mention(each.segments, quote_of(context.text, each.segments), frozenset())): each
        for each in mentions
        if each.answered or each.codes
    }
    linker = Linker(context, list(coded))
    firsts = {(each.words, coded[each].codes): each for each in reversed(coded)}

    def is_right(line: MenuLine, mention: Mention) -> bool:
        return right_code(Annotation((), (line.code,)), coded[mention], context.vocabulary)

    return [
        LabelledMenu(
            linker.table(mention),
            [is_right(line, mention) for line in lines],
            is_right(linker.menu(mention)[0], mention),
            no_concept=not coded[mention].codes,
        )
        for mention in firsts.values()
        if (lines := linker.candidates[mention.words])
    ]
