"""The voters. A new one is a module and a line here."""

from pipeline.config import Config
from pipeline.verdicts import Vote
from pipeline.voters import model
from pipeline.voters.protocol import Voter

VOTERS: list[Voter] = [
    model.VOTER,
]


def voters_in(config: Config) -> list[Voter]:
    return [voter for voter in VOTERS if voter.is_on(config)]


def voter_of(vote: Vote) -> Voter:
    return {voter.name: voter for voter in VOTERS}[vote.by]
