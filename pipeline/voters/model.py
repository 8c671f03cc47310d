"""The reading model as a voter: its pick, sampled several times above temperature 0."""

import random

from pipeline.context import Context
from pipeline.linking.link import Linker
from pipeline.linking.model_pick import ask_model
from pipeline.llm.chat import Purpose
from pipeline.records import Mention, Record
from pipeline.verdicts import Vote, VoteKind
from pipeline.voters.protocol import Voter


def vote(context: Context, record: Record) -> list[Vote]:
    """Each sample picks for its own reading of the mention, or in standard mode for the record's."""
    if context.config.adds_to_first_pass and (drawn := _drawn_from_odds(context, record)):
        return drawn
    sampled = context.sampled.get(record.mention) or [record.mention] * context.config.votes
    return [
        each if isinstance(each, Vote) else _pick(context, record, each, draw)
        for draw, each in enumerate(sampled, 1)
    ]


def _drawn_from_odds(context: Context, record: Record) -> list[Vote]:
    """As the server would sample them, from one call. None if it gives no odds."""
    config, answer = context.config, ask_model(context, record.mention, record.menu, Purpose.VOTE)
    if answer.cause:
        return [answer.as_vote()] * config.votes
    if not answer.probabilities:
        return []
    options = [*(Vote(VoteKind.CONCEPT, line.code) for line in record.menu), Vote(VoteKind.NONE_ON_MENU)]
    weights = [each ** (1 / config.vote_temperature) for each in answer.probabilities]
    return random.Random(context.seed(0, record.mention.segments)).choices(options, weights, k=config.votes)


def _pick(context: Context, record: Record, mention: Mention, draw: int) -> Vote:
    if (mention.segments, mention.words) == (record.mention.segments, record.mention.words):
        mention, menu = record.mention, record.menu
    else:
        menu = Linker(context, [mention]).menu(mention)
    return ask_model(context, mention, menu, Purpose.VOTE, draw).as_vote()


VOTER = Voter(
    "model", "Language model", vote, language_model=True, is_on=lambda config: config.reader is not None
)
