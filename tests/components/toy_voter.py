"""A whole voter in one file: it votes for the line with the shortest name."""

from pipeline.verdicts import Vote, VoteKind
from pipeline.voters.protocol import Voter


def vote(context, record):
    return [Vote(VoteKind.CONCEPT, min(record.menu, key=lambda line: (len(line.name), line.code)).code)]


VOTER = Voter("brevity", "Shortest name", vote)
