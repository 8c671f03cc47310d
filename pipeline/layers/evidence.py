"""Giving a record with a menu the votes and verdicts that it does not have yet."""

from dataclasses import replace

from pipeline.context import Context
from pipeline.layers.judge import judgement
from pipeline.layers.voting import voted, voting
from pipeline.records import Record
from pipeline.verdicts import Judgement, Voting


def with_built_in_evidence(context: Context, record: Record) -> Record:
    has_model = context.config.reader is not None
    if not record.menu or (record.built_in_voting if has_model else record.voting) != Voting():
        return record
    votes = voting(context, record, language_model=False)
    verdict = judgement(context, record, language_model=False)
    if has_model:
        return replace(record, built_in_voting=votes, built_in_judgement=verdict)
    return replace(record, voting=votes, judgement=verdict)


def vote_and_judge(context: Context, record: Record) -> Record:
    """By the language models too, unless the record is not worth their time."""
    if context.config.reader and record.menu and not record.mention.doubtful:
        if record.voting == Voting():
            record = voted(context, record)
        if record.judgement == Judgement():
            record = replace(record, judgement=judgement(context, record, language_model=True))
    return with_built_in_evidence(context, record)
