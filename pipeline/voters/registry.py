"""The voters. A new one is a module and a line here."""

from pipeline.verdicts import Vote
from pipeline.voters import model
from pipeline.voters.protocol import Voter

VOTERS: list[Voter] = [
    model.VOTER,
]


def voter_of(vote: Vote) -> Voter:
    return next(voter for voter in VOTERS if voter.name == vote.by)
