"""A language model's pick. It sees names, and never writes a code."""

from functools import cache
from string import ascii_uppercase
from typing import Any, Literal

from pydantic import create_model

from pipeline.context import CallFailed, Context, Question
from pipeline.llm.chat import Purpose, odds_of
from pipeline.records import Answer, AnswerKind, AnswerSource, Mention, Menu

# A digit is one token, so the odds at that token are a distribution over the lines. So is a letter,
# but a small model is drawn to the mention's own initial: to line N for "nausea".
PAGE_LINES = 9
_NONE = "0"


def ask_model(
    context: Context, mention: Mention, menu: Menu, purpose: Purpose, draw: int = 0, failure: str = ""
) -> Answer:
    try:
        if context.config.adds_to_first_pass:
            chosen, odds = _page_by_page(context, mention, menu, purpose, draw)
        else:
            labels = tuple(ascii_uppercase[: len(menu) + 1])
            values = case(context, mention, menu) | {"labels": labels, "failure": failure}
            question = Question("pick", values, _shape(labels), max_tokens=24, probabilities=True)
            chosen, odds = _ask(context, question, labels, purpose, draw)
    except CallFailed as failed:
        return Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL, cause=failed.cause)
    if chosen == len(menu):
        return Answer(AnswerKind.NONE_ON_MENU, AnswerSource.MODEL, probabilities=odds)
    return Answer(AnswerKind.CONCEPT, AnswerSource.MODEL, menu[chosen].code, probabilities=odds)


def case(context: Context, mention: Mention, lines: Menu) -> dict[str, object]:
    """What the prompts of a pick and of a verdict both show."""
    return {
        "sentence": context.sentence_of(mention),
        "mention": mention,
        "menu": lines,
        "distinctions": context.distinctions(lines),
    }


def _page_by_page(
    context: Context, mention: Mention, menu: Menu, purpose: Purpose, draw: int
) -> tuple[int, tuple[float, ...]]:
    """A model whose picks count is shown the next lines for as long as it finds none that fits."""
    odds, left = [0.0] * len(menu), 1.0
    chosen, known = len(menu), True
    for start in range(0, len(menu) if context.config.model_say.picks else 1, PAGE_LINES):
        page = menu[start : start + PAGE_LINES]
        labels = (*(str(number) for number in range(1, len(page) + 1)), _NONE)
        question = Question(
            "choose", case(context, mention, page), _shape(labels), 24, probabilities=True, states_shape=True
        )
        place, on_page = _ask(context, question, labels, purpose, draw)
        if known := known and bool(on_page):
            odds[start : start + len(page)] = (round(left * each, 4) for each in on_page[:-1])
            left *= on_page[-1]
        if place < len(page):
            chosen = start + place
            break
    return chosen, (*odds, round(left, 4)) if known else ()


def _ask(
    context: Context, question: Question[Any], labels: tuple[str, ...], purpose: Purpose, draw: int
) -> tuple[int, tuple[float, ...]]:
    reply, tokens = context.ask(context.config.reader, purpose, question, draw)
    return labels.index(reply.line), odds_of(tokens, reply.line, labels)


@cache
def _shape(labels: tuple[str, ...]) -> type[Any]:
    label: Any = Literal[labels]
    return create_model("Pick", line=label)
