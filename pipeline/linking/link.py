"""Mentions become records: a menu, a pick, and the free check of that pick."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pipeline.context import Context
from pipeline.layers.vocabulary_check import checked
from pipeline.learning import ranker
from pipeline.linking.menu import menus
from pipeline.linking.pick import pick
from pipeline.linking.recall import recalled, with_memory
from pipeline.records import Mention, Menu, Record


class Linker:
    """Looks up a document's mentions together, and then links them one at a time."""

    def __init__(self, context: Context, mentions: Sequence[Mention]) -> None:
        self._context = context
        vocabulary, memory = context.vocabulary, context.recollection
        nearest = menus([mention.words for mention in mentions], vocabulary, context.index)
        self._recalled = recalled(list(nearest), vocabulary, memory)
        self._menus = {
            words: with_memory(menu, self._recalled.get(words, ()), memory.recall(words), vocabulary)
            for words, menu in nearest.items()
        }

    @cached_property
    def tables(self) -> dict[str, ranker.Table]:
        """What the ranker sees of each menu."""
        return ranker.tables(
            self._menus, self._recalled, self._context.vocabulary, self._context.recollection
        )

    def menu(self, mention: Mention) -> Menu:
        chances = self._chances(mention)
        given = self._context.recollection.recall(mention.words).precedent or ()
        lines = self._menus[mention.words]
        return tuple(sorted(lines, key=lambda line: (line.code not in given, -chances.get(line.code, 0))))

    def link(self, mention: Mention) -> Record:
        menu, chances = self.menu(mention), self._chances(mention)
        answer = pick(self._context, mention, menu, chances)
        return checked(self._context, Record(mention, menu, replace(answer, ranked=chances.get(answer.code))))

    def _chances(self, mention: Mention) -> dict[str, float]:
        learner, menu = self._context.learner, self._menus[mention.words]
        if not (learner and learner.ranker and menu):
            return {}
        chances = learner.ranker.chances(self.tables[mention.words])
        return {line.code: round(float(chance), 4) for line, chance in zip(menu, chances, strict=True)}
