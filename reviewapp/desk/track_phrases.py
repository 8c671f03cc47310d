"""What a source's track record says of its evidence on one record. Empty with too few cases."""

from collections.abc import Sequence

from pipeline.config import Config
from pipeline.readers.registry import readers_of
from pipeline.records import Mention, Record
from pipeline.track_record import Role, TrackRecord
from pipeline.verdicts import Judgement, JudgeOutcome, Vote
from pipeline.voters.registry import voter_of


def of_judgement(config: Config, verdict: Judgement) -> str:
    source = config.track_record(Role.JUDGE, verdict.by)
    if source is None or verdict.outcome is JudgeOutcome.COULD_NOT_RUN:
        return ""
    return _phrase(
        source, "this judge", "objects" if verdict.objects else "agrees", supports=not verdict.objects
    )


def of_votes(config: Config, record: Record, votes: Sequence[Vote]) -> str:
    """Of the voters that are against the pick. A lone voter that is for it has its say too."""
    ours, phrases = record.answer.as_vote().choice, []
    for name in dict.fromkeys(vote.by for vote in votes if vote.is_cast):
        own = [vote for vote in votes if vote.by == name and vote.is_cast]
        supports, voter = 2 * sum(vote.choice == ours for vote in own) > len(own), voter_of(own[0])
        if (source := config.track_record(Role.VOTER, name)) and (voter.language_model or not supports):
            who = "this model" if voter.language_model else f"the vote by {voter.label.lower()}"
            phrases.append(
                _phrase(source, who, "backs the pick" if supports else "differs", supports=supports)
            )
    return " ".join(filter(None, phrases))


def of_readers(config: Config, mention: Mention) -> str:
    readers = readers_of(mention)
    source = config.track_record(Role.READER, readers[0].name) if len(readers) == 1 else None
    if source is None or source.alone.share is None:
        return ""
    return f"What it alone finds here is right {_times(source.alone.share)}."


def _phrase(source: TrackRecord, who: str, does: str, *, supports: bool) -> str:
    if source.is_noise:
        return f"In this project, {who} does not tell right from wrong."
    if (share := (source.supported if supports else source.opposed).share) is None:
        return ""
    return f"When {who} {does} here, it is right {_times(share if supports else 1 - share)}."


def _times(share: float) -> str:
    """Never "10 times in 10" for a source that has erred."""
    if 0 < share < 0.05 or 0.95 <= share < 1:
        return "less than once in 20" if share < 0.5 else "at least 19 times in 20"
    return {0: "0 times in 10", 1: "once in 10"}.get(count := round(10 * share), f"{count} times in 10")
