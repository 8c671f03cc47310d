"""One document, from its text to its records. Shipping comes later: see `layers.refusal`."""

from dataclasses import dataclass, replace

from pipeline.config import Mode
from pipeline.context import Context
from pipeline.layers.judge import judged
from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.layers.resampling import resample
from pipeline.layers.self_correction import corrected
from pipeline.layers.vocabulary_check import checked
from pipeline.layers.voting import voted
from pipeline.linking.link import Linker
from pipeline.readers.protocol import UnreadPassage
from pipeline.readers.reading import read
from pipeline.records import Record
from pipeline.verdicts import JudgeOutcome, VotingOutcome


@dataclass(frozen=True, slots=True)
class CodedDocument:
    records: tuple[Record, ...]
    unread: tuple[UnreadPassage, ...]


def process(context: Context) -> CodedDocument:
    reading = read(context)
    mentions = reading.mentions
    if study := context.config.mode is Mode.STUDY and context.config.reader is not None:
        context = replace(context, sampled=resample(context, mentions))
        mentions = tuple(context.sampled)
    linker = Linker(context, mentions)
    taken = {mention.segments for mention in mentions}
    records = []
    # One record goes through every layer before the next starts: its votes repeat the prompt of
    # its pick, which the model server then still has in its cache.
    for mention in mentions:
        record = corrected(context, checked(context, linker.link(mention)), taken)
        taken.add(record.mention.segments)
        records.append(vote_and_judge(context, record) if study or not DEFAULT_RULE.ships(record) else record)
    records.sort(key=lambda record: (not record.mention.segments, record.mention.segments))
    return CodedDocument(tuple(records), reading.unread)


def vote_and_judge(context: Context, record: Record) -> Record:
    """Adds the votes and the verdict that a record with a menu does not have yet."""
    if record.menu and record.voting.outcome is VotingOutcome.NOT_RUN:
        record = voted(context, record)
    if record.menu and record.judgement.outcome is JudgeOutcome.NOT_RUN:
        record = judged(context, record)
    return record
