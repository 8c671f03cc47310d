"""Voting: the model is sampled above temperature 0. Votes are evidence, and by default change nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.context import Context
from pipeline.layers.vocabulary_check import checked
from pipeline.linking.link import Linker
from pipeline.linking.pick import ask_model
from pipeline.llm.chat import Purpose
from pipeline.readers import model
from pipeline.readers.merge import pair, unmatched
from pipeline.readers.reading import in_context
from pipeline.records import Answer, AnswerKind, Mention, Record, Source
from pipeline.text.spans import overlap
from pipeline.verdicts import Vote, VoteKind, Voting, VotingOutcome

Sighting = Mention | Vote
"""What one sample gives a record: its own mention to pick for, or its vote if it has none."""


@dataclass(frozen=True, slots=True)
class Resampling:
    proposals: list[Mention]
    """Mentions that only the samples found."""
    sightings: list[tuple[Sighting, ...]]
    """For each of the readers' mentions and then each proposal, one sighting a sample."""


def resample(context: Context, mentions: Sequence[Mention]) -> Resampling:
    """Depth `full`: read the document again, and match each sample to the mentions by overlap."""
    readings = [model.sample(context, draw) for draw in range(1, context.config.votes + 1)]
    samples = [[in_context(context, mention) for mention in reading.mentions] for reading in readings]
    proposals: list[Mention] = []
    for sample in samples:
        proposals += [mention for mention in unmatched([*mentions, *proposals], sample) if mention.segments]
    everything = [*mentions, *proposals]
    columns: list[list[Sighting]] = []
    for reading, sample in zip(readings, samples, strict=True):
        pairs = pair(everything, sample)
        columns.append([])
        for n, mention in enumerate(everything):
            failures = (each.cause for each in reading.unread if overlap((each.span,), mention.segments))
            cause = next(failures, None)
            absent = Vote(VoteKind.FAILED, cause=cause) if cause else Vote(VoteKind.NOT_FOUND)
            columns[-1].append(sample[pairs[n]] if n in pairs else absent)
    return Resampling(proposals, list(zip(*columns, strict=True)))


def voted(context: Context, record: Record, sightings: Sequence[Sighting] | None = None) -> Record:
    """Without sightings the depth is `pick`: every sample picks for the record's own mention."""
    sightings = sightings or [record.mention] * context.config.votes
    votes = tuple(
        sighting if isinstance(sighting, Vote) else _vote(context, record, sighting, draw)
        for draw, sighting in enumerate(sightings, 1)
    )
    record = replace(record, voting=tally(record.answer, votes))
    return _overruled(context, record) if context.config.majority_replaces else record


def tally(answer: Answer, votes: tuple[Vote, ...]) -> Voting:
    counts = Counter(vote for vote in votes if vote.kind is not VoteKind.FAILED)
    needed, failed = len(votes) // 2 + 1, len(votes) - counts.total()
    agreeing, leading = counts[_as_vote(answer)], max(counts.values(), default=0)
    if agreeing >= needed:
        outcome = VotingOutcome.UNANIMOUS if agreeing == len(votes) else VotingOutcome.MAJORITY
    elif leading >= needed:
        outcome = VotingOutcome.OUTVOTED
    else:
        outcome = VotingOutcome.COULD_NOT_RUN if leading + failed >= needed else VotingOutcome.SPLIT
    return Voting(outcome, votes)


def _vote(context: Context, record: Record, mention: Mention, draw: int) -> Vote:
    if (mention.segments, mention.words) == (record.mention.segments, record.mention.words):
        mention, menu = record.mention, record.menu
    else:
        menu = Linker(context, [mention]).menu(mention)
    return _as_vote(ask_model(context, mention, menu, Purpose.VOTE, draw))


def _as_vote(answer: Answer) -> Vote:
    if answer.kind is AnswerKind.NO_ANSWER:
        return Vote(VoteKind.FAILED, cause=answer.cause)
    return Vote(VoteKind.CONCEPT, answer.code) if answer.code else Vote(VoteKind.NONE_ON_MENU)


def _overruled(context: Context, record: Record) -> Record:
    """The majority's answer is a new answer, so it is checked afresh."""
    votes = record.voting.votes
    [(winner, _)] = Counter(votes).most_common(1)
    on_menu = any(line.code == winner.code for line in record.menu)
    if record.voting.outcome is not VotingOutcome.OUTVOTED or not on_menu:
        return record
    answer = Answer(AnswerKind.CONCEPT, Source.MAJORITY, winner.code)
    return checked(
        context, Record(record.mention, record.menu, answer, voting=tally(answer, votes), earlier=record)
    )
