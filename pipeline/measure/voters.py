"""How often each voter backs the pick, and whether its backing tells right picks from wrong ones."""

from dataclasses import dataclass

from pipeline.measure.census import Census, Count, Share
from pipeline.measure.dial import RIGHT
from pipeline.measure.tags import Tag, TagFamily
from pipeline.voters.protocol import Voter
from pipeline.voters.registry import VOTERS


@dataclass(frozen=True, slots=True)
class VoterFigures:
    voter: str
    label: str
    records: Count
    backed: Share
    """A voter with several votes backs the pick if that is its commonest vote."""
    right_when_backed: Share
    right_otherwise: Share


def voter_figures(census: Census) -> list[VoterFigures]:
    return [_figures(census, voter) for voter in VOTERS if census.count(TagFamily.VOTER(voter.name)).value]


def _figures(census: Census, voter: Voter) -> VoterFigures:
    voted, backed = TagFamily.VOTER(voter.name), TagFamily.BACKED_BY(voter.name)
    return VoterFigures(
        voter=voter.name,
        label=voter.label,
        records=census.count(voted),
        backed=census.share(backed, voted),
        right_when_backed=census.share(RIGHT, Tag.SCORED, backed),
        right_otherwise=census.share(RIGHT, Tag.SCORED, voted, f"-{backed}"),
    )
