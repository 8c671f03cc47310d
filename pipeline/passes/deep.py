"""A standard run's deep pass: language models add to the first pass, as far as they have earned a say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.attributes.asking import described_by_model
from pipeline.context import Context
from pipeline.judges.assessment import assess
from pipeline.layers.evidence import vote_and_judge, with_built_in_evidence
from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.layers.self_correction import corrected
from pipeline.layers.vocabulary_check import checked
from pipeline.linking.link import Linker
from pipeline.linking.model_pick import ask_model
from pipeline.llm.chat import Purpose
from pipeline.passes.coded import CodedDocument, in_text_order
from pipeline.readers.adding import model_readings
from pipeline.readers.merge import cuts_short
from pipeline.records import AnswerSource, Mention, Record
from pipeline.text.spans import Segments

# The built-in probability that a quote is a mention, below which a model with no say is doubted.
# It falls to 0 for a model whose own finds are right this often.
_DOUBT_BELOW, _BEYOND_DOUBT = 0.5, 0.8
_OPEN_TO_A_PICK = (AnswerSource.FIRST_LINE, AnswerSource.RANKER)


def deep_pass(context: Context, first: Sequence[Record]) -> CodedDocument:
    mentions = [record.mention for record in first]
    added = model_readings(context, mentions)
    linker = Linker(context.without_models(), [*mentions, *added.new])
    steps = _Steps(replace(context, line_features=linker.features), linker)
    taken = {mention.segments for mention in (*mentions, *added.new)}
    # One record goes through every layer before the next starts, since their prompts share an opening.
    records = [steps.known(record, added.rivals.get(n), taken) for n, record in enumerate(first)]
    records += [steps.new(mention, taken) for mention in added.new]
    return CodedDocument(in_text_order(records), added.unread)


@dataclass(frozen=True)
class _Steps:
    context: Context
    linker: Linker
    """It asks no model."""

    def known(self, record: Record, quoted: Mention | None, taken: set[Segments]) -> Record:
        """A record of the first pass, with the model's quote of the same mention if it gave one."""
        may_change = not (DEFAULT_RULE.ships(record) or record.mention.segments in self.context.kept)
        before = latest = _with_quote(self.context, record, quoted) if quoted else record
        if may_change and quoted and self._quote_wins(before, quoted, taken):
            rivals = (record.mention.segments, *record.mention.alternatives)
            alternatives = tuple(each for each in rivals if each != quoted.segments)
            latest = self._linked(replace(quoted, alternatives=alternatives))
            taken.add(quoted.segments)
        if may_change:
            latest = self._picked(latest)
        return self._with_evidence(latest if latest is before else replace(latest, earlier=before))

    def new(self, mention: Mention, taken: set[Segments]) -> Record:
        """A mention that only a model found costs further calls only if the built-in checks let it."""
        record = self._linked(mention)
        if not self._is_doubtful(record):
            record = corrected(self.context, record, taken, self._linked)
            taken.add(record.mention.segments)
        if not record.mention.segments or self._is_doubtful(record):
            record = replace(record, mention=replace(record.mention, doubtful=True))
        else:
            record = replace(self._picked(record), earlier=record.earlier)
        return self._with_evidence(record)

    def _linked(self, mention: Mention) -> Record:
        if (scored := self.context.span_probabilities) is not None:
            mention = replace(mention, confidence=round(scored.get(mention.segments, 0.0), 4))
        return checked(self.context, self.linker.link(mention))

    def _is_doubtful(self, record: Record) -> bool:
        bar = _DOUBT_BELOW * (1 - self.context.config.model_say.quotes / _BEYOND_DOUBT)
        return not record.menu or assess(self.context, record).mention < bar

    def _quote_wins(self, record: Record, quoted: Mention, taken: set[Segments]) -> bool:
        if record.mention.quoted != quoted.segments or quoted.segments in taken or not record.menu:
            return False
        return assess(self.context, record).boundary < self.context.config.model_say.boundaries

    def _picked(self, record: Record) -> Record:
        """The record itself, unless the model picks otherwise and has the say."""
        context = self.context
        if not record.menu or record.answer.source not in _OPEN_TO_A_PICK:
            return record
        if assess(context, record).line >= context.config.model_say.picks:
            return record
        answer = ask_model(context, record.mention, record.menu, Purpose.PICK)
        if answer.cause or answer.code == record.answer.code:
            return record
        return checked(context, Record(record.mention, record.menu, answer))

    def _with_evidence(self, record: Record) -> Record:
        record = with_built_in_evidence(self.context, described_by_model(self.context, record))
        return record if DEFAULT_RULE.ships(record) else vote_and_judge(self.context, record)


def _with_quote(context: Context, record: Record, quoted: Mention) -> Record:
    """A quote with other boundaries does not vouch for the record. It is offered beside it."""
    mention = record.mention
    offered = tuple(
        each for each in dict.fromkeys((*mention.alternatives, quoted.segments)) if each != mention.segments
    )
    if quoted.segments != mention.segments and not cuts_short(quoted, mention):
        return replace(record, mention=replace(mention, alternatives=offered, quoted=quoted.segments))
    # A model with no say cannot hold back what ships without it.
    is_heard = context.config.model_say.picks > 0 or not DEFAULT_RULE.ships(record)
    disputed = is_heard and (quoted.denial_disputed or quoted.denied != mention.denied)
    readers = mention.readers | quoted.readers
    return replace(
        record, mention=replace(mention, readers=readers, alternatives=offered, denial_disputed=disputed)
    )
