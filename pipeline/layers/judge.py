"""The judge's verdict on a record. It never edits the answer."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.judges.registry import judge_in
from pipeline.records import Record
from pipeline.verdicts import Judgement


def judgement(context: Context, record: Record, *, language_model: bool) -> Judgement:
    judge = judge_in(context.config, language_model=language_model)
    return replace(judge.judge(context, record), by=judge.name) if judge else Judgement()
