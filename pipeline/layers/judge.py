"""The judge's layer: one verdict on a record's answer."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.judges.registry import judge_in
from pipeline.records import Record


def judged(context: Context, record: Record) -> Record:
    if (judge := judge_in(context.config)) is None:
        return record
    return replace(record, judgement=replace(judge.judge(context, record), by=judge.name))
