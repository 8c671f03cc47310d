"""Mentions become records: a menu, and a pick from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline.context import Context
from pipeline.learner.ranker import Table
from pipeline.linking import wording_features
from pipeline.linking.context_features import ContextFeatures
from pipeline.linking.menu import menu_of, retrieve
from pipeline.linking.pick import pick
from pipeline.linking.prior import prior_scores
from pipeline.records import Mention, Menu, Record
from pipeline.retrievers import nearest_decisions


class Linker:
    """Looks up a document's mentions together, and then links them one at a time."""

    def __init__(self, context: Context, mentions: Sequence[Mention]) -> None:
        self._context = context
        retrieved = retrieve(context, [mention.words for mention in mentions])
        self.candidates = {words: menu_of(lines) for words, lines in retrieved.items()}
        """By wording, before they are ordered for a mention."""
        recalled = {words: lines[nearest_decisions.RETRIEVER.name] for words, lines in retrieved.items()}
        self._of_wordings = wording_features.tables(
            self.candidates, recalled, context.vocabulary, context.memory
        )
        self._in_context = ContextFeatures(context, mentions, self.candidates)

    def table(self, mention: Mention) -> Table:
        """The features of the mention's candidates."""
        in_context = np.array(self._in_context.rows(mention), dtype=np.float32)
        return np.hstack([self._of_wordings[mention.words], in_context])

    def menu(self, mention: Mention) -> Menu:
        return self._ranked(mention)[0]

    def link(self, mention: Mention) -> Record:
        menu, chances = self._ranked(mention)
        answer = pick(self._context, mention, menu, chances)
        return Record(mention, menu, replace(answer, ranked=chances.get(answer.code)))

    def _ranked(self, mention: Mention) -> tuple[Menu, dict[str, float]]:
        """The menu, and each concept's probability if a trained ranker ordered it."""
        context, lines = self._context, self.candidates[mention.words]
        if not lines:
            return (), {}
        ranker = context.learner.ranker if context.learner else None
        table = self.table(mention)
        values = ranker.chances(table) if ranker else prior_scores(table)
        scores = {line.code: round(float(value), 4) for line, value in zip(lines, values, strict=True)}
        leading = self._leading(mention, ranked=ranker is not None)
        menu = sorted(lines, key=lambda line: (line.code not in leading, -scores[line.code]))
        return tuple(menu), scores if ranker else {}

    def _leading(self, mention: Mention, *, ranked: bool) -> set[str]:
        """The concepts that head the menu, whatever their scores."""
        entry = self._context.memory.recall(mention.words)
        named = {concept.code for concept in self._context.vocabulary.named(mention.words)}
        # Where several concepts have the name, what it meant elsewhere is only evidence.
        if entry.precedent and (entry.ruled or len(named) < 2):
            return set(entry.precedent)
        return set() if ranked or not named else named | {code for codes in entry.answers for code in codes}
