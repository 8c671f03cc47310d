"""A language model as the judge: it sees the sentence, the menu and the chosen line."""

from functools import cache
from typing import Any, Literal

from pydantic import Field, create_model

from pipeline.context import CallFailed, Context, Question
from pipeline.judges.protocol import Judge
from pipeline.llm.chat import Purpose
from pipeline.records import Record
from pipeline.text.wording import printable
from pipeline.verdicts import Judgement, JudgeOutcome

_OUTCOMES = {
    "right": JudgeOutcome.RIGHT,
    "wrong": JudgeOutcome.WRONG,
    "not on this menu": JudgeOutcome.NOT_ON_MENU,
    "not a mention": JudgeOutcome.NOT_A_MENTION,
}
_LONGEST_REASON = 160


def judge(context: Context, record: Record) -> Judgement:
    values = {
        "sentence": context.sentence_of(record.mention),
        "mention": record.mention,
        "menu": record.menu,
        "line": record.line,
        "distinctions": context.distinctions(record.menu),
    }
    question = Question("judge", values, _shape(len(record.menu)), max_tokens=128)
    try:
        reply, _ = context.ask(context.config.judge, Purpose.JUDGE, question)
    except CallFailed as failure:
        return Judgement(JudgeOutcome.COULD_NOT_RUN, cause=failure.cause)
    outcome = _OUTCOMES[reply.verdict]
    prefers = outcome is JudgeOutcome.WRONG and reply.line != record.line
    reason = printable(reply.reason) + ("…" if len(reply.reason) == _LONGEST_REASON else "")
    return Judgement(outcome, reply.line if prefers else None, reason)


@cache
def _shape(lines: int) -> type[Any]:
    verdict: Any = Literal[tuple(_OUTCOMES)]
    return create_model(
        "Judgement",
        verdict=verdict,
        line=(int, Field(ge=1, le=lines)),
        reason=(str, Field(max_length=_LONGEST_REASON)),
    )


JUDGE = Judge(
    "model", "Language model", judge, language_model=True, is_on=lambda config: config.judge is not None
)
