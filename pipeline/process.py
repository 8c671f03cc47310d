"""One document, from its text to its records. Shipping comes later: see `layers.refusal`."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.config import Mode
from pipeline.context import Context
from pipeline.layers import voting
from pipeline.layers.judge import judged
from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.layers.self_correction import corrected
from pipeline.linking.link import Linker
from pipeline.readers.quoting import Unread
from pipeline.readers.reading import read
from pipeline.records import Record
from pipeline.verdicts import JudgeOutcome, VotingOutcome


@dataclass(frozen=True, slots=True)
class Result:
    records: tuple[Record, ...]
    unread: tuple[Unread, ...]


def process(context: Context) -> Result:
    study = context.config.mode is Mode.STUDY and context.config.reader is not None
    reading = read(context)
    samples = voting.resample(context, reading.mentions) if study else None
    mentions = [*reading.mentions, *(samples.proposals if samples else ())]
    linker = Linker(context, mentions)
    taken = {mention.segments for mention in mentions}
    records = []
    # One record goes through every layer before the next starts: its votes repeat the prompt of
    # its pick, which the model server then still has in its cache.
    for number, mention in enumerate(mentions):
        record = corrected(context, linker.link(mention), taken)
        taken.add(record.mention.segments)
        if study or not DEFAULT_RULE.ships(record):
            # The samples were matched to the mention as it was read, not to a corrected quote.
            sightings = samples.sightings[number] if samples and record.mention == mention else None
            record = weighed(context, record, sightings)
        records.append(record)
    records.sort(key=lambda record: (not record.mention.segments, record.mention.segments))
    return Result(tuple(records), reading.unread)


def weighed(context: Context, record: Record, sightings: Sequence[voting.Sighting] | None = None) -> Record:
    """The paid layers, where they are configured and have not run yet."""
    if record.menu and context.config.reader and record.voting.outcome is VotingOutcome.NOT_RUN:
        record = voting.voted(context, record, sightings)
    if record.menu and context.config.judge and record.judgement.outcome is JudgeOutcome.NOT_RUN:
        record = judged(context, record)
    return record
