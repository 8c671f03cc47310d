"""Mentions become records: a menu, and a pick from it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pipeline.context import Context
from pipeline.learner import ranker
from pipeline.linking.menu import menu_of, retrieve
from pipeline.linking.pick import pick
from pipeline.records import Mention, Menu, Record
from pipeline.retrievers import nearest_decisions


class Linker:
    """Looks up a document's mentions together, and then links them one at a time."""

    def __init__(self, context: Context, mentions: Sequence[Mention]) -> None:
        self._context = context
        self._retrieved = retrieve(context, [mention.words for mention in mentions])
        self._menus = {words: menu_of(lines) for words, lines in self._retrieved.items()}

    @cached_property
    def tables(self) -> dict[str, ranker.Table]:
        """What the ranker sees of each menu."""
        recalled = {
            words: lines[nearest_decisions.RETRIEVER.name] for words, lines in self._retrieved.items()
        }
        return ranker.tables(self._menus, recalled, self._context.vocabulary, self._context.memory)

    def menu(self, mention: Mention) -> Menu:
        chances = self._chances(mention)
        given = self._context.memory.recall(mention.words).precedent or ()
        lines = self._menus[mention.words]
        return tuple(sorted(lines, key=lambda line: (line.code not in given, -chances.get(line.code, 0))))

    def link(self, mention: Mention) -> Record:
        menu, chances = self.menu(mention), self._chances(mention)
        answer = pick(self._context, mention, menu, chances)
        return Record(mention, menu, replace(answer, ranked=chances.get(answer.code)))

    def _chances(self, mention: Mention) -> dict[str, float]:
        learner, menu = self._context.learner, self._menus[mention.words]
        if not (learner and learner.ranker and menu):
            return {}
        chances = learner.ranker.chances(self.tables[mention.words])
        return {line.code: round(float(chance), 4) for line, chance in zip(menu, chances, strict=True)}
