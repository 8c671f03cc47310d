"""Mentions become records: a menu, a pick, and the free check of that pick."""

from collections.abc import Sequence

from pipeline.config import MENU_LINES
from pipeline.context import Context
from pipeline.layers.vocabulary_check import checked
from pipeline.linking.menu import menus
from pipeline.linking.pick import pick
from pipeline.records import Mention, Menu, MenuLine, Record
from pipeline.text.wording import wording


class Linker:
    """Looks up a document's mentions together, and then links them one at a time."""

    def __init__(self, context: Context, mentions: Sequence[Mention]) -> None:
        self._context = context
        self._menus = menus([mention.words for mention in mentions], context.vocabulary, context.index)
        wordings = {wording(mention.words) for mention in mentions}
        settled = context.memory.settled(wordings) if context.memory and wordings else {}
        # An answer is one concept or none, so a wording that people gave several codes stays a question.
        self._settled = {words: codes for words, codes in settled.items() if len(codes) <= 1}

    def menu(self, mention: Mention) -> Menu:
        """The nearest concepts, under the one that people settled on, if they did."""
        menu = self._menus[mention.words]
        for code in self._settled.get(wording(mention.words), ()):
            if (concept := self._context.vocabulary.get(code)) and self._context.vocabulary.in_branches(code):
                others = (line for line in menu if line.code != code)
                return (MenuLine(code, concept.name, mention.words, 1.0), *others)[:MENU_LINES]
        return menu

    def link(self, mention: Mention) -> Record:
        menu, settled = self.menu(mention), self._settled.get(wording(mention.words))
        return checked(self._context, Record(mention, menu, pick(self._context, mention, menu, settled)))
