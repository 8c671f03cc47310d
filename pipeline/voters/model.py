"""The reading model as a voter: its pick, sampled several times above temperature 0."""

from pipeline.context import Context
from pipeline.linking.link import Linker
from pipeline.linking.pick import ask_model
from pipeline.llm.chat import Purpose
from pipeline.records import Mention, Record
from pipeline.verdicts import Vote
from pipeline.voters.protocol import Voter


def vote(context: Context, record: Record) -> list[Vote]:
    """Each sample picks for its own reading of the mention, or in standard mode for the record's."""
    sampled = context.sampled.get(record.mention) or [record.mention] * context.config.votes
    return [
        each if isinstance(each, Vote) else _pick(context, record, each, draw)
        for draw, each in enumerate(sampled, 1)
    ]


def _pick(context: Context, record: Record, mention: Mention, draw: int) -> Vote:
    if (mention.segments, mention.words) == (record.mention.segments, record.mention.words):
        mention, menu = record.mention, record.menu
    else:
        menu = Linker(context, [mention]).menu(mention)
    return ask_model(context, mention, menu, Purpose.VOTE, draw).as_vote()


VOTER = Voter(
    "model", "Language model", vote, language_model=True, is_on=lambda config: config.reader is not None
)
