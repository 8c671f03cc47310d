"""The judge's layer: one verdict on a record's answer."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.judges.registry import JUDGES
from pipeline.records import Record


def judged(context: Context, record: Record) -> Record:
    for judge in JUDGES:
        if judgement := judge.judge(context, record):
            return replace(record, judgement=replace(judgement, by=judge.name))
    return record
