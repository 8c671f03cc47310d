"""The pick: a line of the menu. The model sees names, and never writes a code."""

from collections.abc import Mapping, Sequence
from functools import cache
from string import ascii_uppercase
from typing import Any, Literal

from pydantic import create_model

from pipeline.context import CallFailed, Context, Question
from pipeline.embedding.closeness import closeness
from pipeline.llm.chat import Purpose, ReplyToken
from pipeline.records import Answer, AnswerKind, AnswerSource, Mention, Menu

# Above this probability, the ranker needs no model.
_SURE = 0.8
# Below this probability, or with no ranker this closeness, no line fits.
_HOPELESS, _UNRELATED = 0.03, 0.1


def pick(context: Context, mention: Mention, menu: Menu, chances: Mapping[str, float]) -> Answer:
    """`chances` are the ranker's, if there is one. It has then ordered the menu."""
    named = [concept.code for concept in context.vocabulary.named(mention.words)]
    entry, first = context.memory.recall(mention.words), menu[0].code if menu else ""
    source = AnswerSource.PRECEDENT if entry.settled is None else AnswerSource.MEMORY
    outranked = any((line.code,) == entry.precedent for line in menu[1:])
    # An answer is one concept or none, so a wording that people gave several codes stays a question.
    if entry.precedent and len(entry.precedent) == 1 and not outranked:
        return Answer(AnswerKind.CONCEPT, source, entry.precedent[0])
    # That no concept existed for some words is out of date once they are a name.
    if entry.precedent == () and not named:
        return Answer(AnswerKind.NO_CONCEPT, source)
    if named == [first]:
        return Answer(AnswerKind.CONCEPT, AnswerSource.EXACT_NAME, first)
    if nothing_fits := _nothing_fits(context, menu, chances):
        return nothing_fits
    if chances and (context.config.reader is None or chances[first] >= _SURE):
        return Answer(AnswerKind.CONCEPT, AnswerSource.RANKER, first)
    if context.config.reader is None:
        return first_line(menu)
    return ask_model(context, mention, menu, Purpose.PICK)


def _nothing_fits(context: Context, menu: Menu, chances: Mapping[str, float]) -> Answer | None:
    """A language model is asked all the same, since it knows wordings that the encoder does not."""
    if context.config.reader or not menu:
        return None
    if context.learner and (ranker := context.learner.ranker):
        if ranker.knows_no_concept and sum(chances.values()) < 0.5:
            return Answer(AnswerKind.NO_CONCEPT, AnswerSource.RANKER)
        return (
            Answer(AnswerKind.NONE_ON_MENU, AnswerSource.RANKER)
            if max(chances.values()) < _HOPELESS
            else None
        )
    if closeness(context.index, max(line.similarity for line in menu)) < _UNRELATED:
        return Answer(AnswerKind.NONE_ON_MENU, AnswerSource.FIRST_LINE)
    return None


def first_line(menu: Menu) -> Answer:
    if not menu:
        return Answer(AnswerKind.NONE_ON_MENU, AnswerSource.FIRST_LINE)
    return Answer(AnswerKind.CONCEPT, AnswerSource.FIRST_LINE, menu[0].code)


def ask_model(
    context: Context, mention: Mention, menu: Menu, purpose: Purpose, draw: int = 0, failure: str = ""
) -> Answer:
    # A letter is one token, so the model's odds at that token are a distribution over the menu.
    labels = tuple(ascii_uppercase[: len(menu) + 1])
    values = {
        "sentence": context.sentence_of(mention),
        "mention": mention,
        "menu": menu,
        "labels": labels,
        "distinctions": context.distinctions(menu),
        "failure": failure,
    }
    question = Question("pick", values, _shape(labels), max_tokens=24, probabilities=True)
    try:
        reply, tokens = context.ask(context.config.reader, purpose, question, draw)
    except CallFailed as failed:
        return Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL, cause=failed.cause)
    chosen, odds = labels.index(reply.line), _odds(tokens, reply.line, labels)
    if chosen == len(menu):
        return Answer(AnswerKind.NONE_ON_MENU, AnswerSource.MODEL, probabilities=odds)
    return Answer(AnswerKind.CONCEPT, AnswerSource.MODEL, menu[chosen].code, probabilities=odds)


@cache
def _shape(labels: tuple[str, ...]) -> type[Any]:
    letter: Any = Literal[labels]
    return create_model("Pick", line=letter)


def _odds(tokens: Sequence[ReplyToken], chosen: str, labels: Sequence[str]) -> tuple[float, ...]:
    rivals = next((token.rivals for token in reversed(tokens) if token.text.strip('" }') == chosen), ())
    weights = [sum(p for text, p in rivals if text.strip('" }') == label) for label in labels]
    total = sum(weights)
    return tuple(round(weight / total, 4) for weight in weights) if total else ()
