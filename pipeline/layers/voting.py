"""Voting: every voter votes on a record. Votes are evidence, and by default change nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pipeline.context import Context
from pipeline.layers.vocabulary_check import checked
from pipeline.records import Answer, AnswerKind, AnswerSource, Record
from pipeline.verdicts import Vote, VoteKind, Voting, VotingOutcome
from pipeline.voters.registry import voters_in


def voted(context: Context, record: Record) -> Record:
    voters = voters_in(context.config)
    votes = tuple(replace(vote, by=voter.name) for voter in voters for vote in voter.vote(context, record))
    if not votes:
        return record
    record = replace(record, voting=tally(record.answer, votes))
    return _overruled(context, record) if context.config.majority_replaces else record


def tally(answer: Answer, votes: tuple[Vote, ...]) -> Voting:
    counts = Counter(vote.choice for vote in votes if vote.kind is not VoteKind.FAILED)
    needed, failed = len(votes) // 2 + 1, len(votes) - counts.total()
    agreeing, leading = counts[answer.as_vote().choice], max(counts.values(), default=0)
    if agreeing >= needed:
        outcome = VotingOutcome.UNANIMOUS if agreeing == len(votes) else VotingOutcome.MAJORITY
    elif leading >= needed:
        outcome = VotingOutcome.OUTVOTED
    else:
        outcome = VotingOutcome.COULD_NOT_RUN if leading + failed >= needed else VotingOutcome.SPLIT
    return Voting(outcome, votes)


def winning_code(votes: Sequence[Vote]) -> str:
    """Empty if the commonest vote is for no concept."""
    [((_, code), _)] = Counter(vote.choice for vote in votes).most_common(1)
    return code


def _overruled(context: Context, record: Record) -> Record:
    """The majority's answer is a new answer, so it is checked afresh."""
    votes = record.voting.votes
    winner = winning_code(votes)
    if record.voting.outcome is not VotingOutcome.OUTVOTED or all(
        each.code != winner for each in record.menu
    ):
        return record
    answer = Answer(AnswerKind.CONCEPT, AnswerSource.MAJORITY, winner)
    return checked(
        context, Record(record.mention, record.menu, answer, voting=tally(answer, votes), earlier=record)
    )
