"""Study mode's votes are on the whole reading: the model reads the document again for each vote."""

from collections.abc import Sequence

from pipeline.context import Context, Sampled
from pipeline.readers import sample
from pipeline.readers.merge import pair, unmatched
from pipeline.readers.reading import in_context
from pipeline.records import Mention
from pipeline.text.spans import overlap
from pipeline.verdicts import Vote, VoteKind


def resample(context: Context, mentions: Sequence[Mention]) -> dict[Mention, tuple[Sampled, ...]]:
    """What each sample makes of the given mentions, and then of those that only the samples found."""
    readings = [sample.read(context, draw) for draw in range(1, context.config.votes + 1)]
    samples = [[in_context(context, mention) for mention in reading.mentions] for reading in readings]
    everything = list(mentions)
    for found in samples:
        everything += [mention for mention in unmatched(everything, found) if mention.segments]
    columns: list[list[Sampled]] = []
    for reading, found in zip(readings, samples, strict=True):
        pairs = pair(everything, found)
        columns.append([])
        for n, mention in enumerate(everything):
            failures = (each.cause for each in reading.unread if overlap((each.span,), mention.segments))
            cause = next(failures, None)
            absent = Vote(VoteKind.FAILED, cause=cause) if cause else Vote(VoteKind.NOT_FOUND)
            columns[-1].append(found[pairs[n]] if n in pairs else absent)
    return dict(zip(everything, zip(*columns, strict=True), strict=True))
