"""A worker's job: one pass over a run's documents, which leaves all that its report needs."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple

from django.db import transaction
from django.utils import timezone

from pipeline.documents import Annotation
from pipeline.layers.refusal import Condition
from pipeline.measure import row_tags
from pipeline.measure.crosscheck import crosscheck
from pipeline.measure.row_tags import Case, GroundTruth, tag_document
from pipeline.measure.tags import TagFamily
from pipeline.records import Record as RecordValue
from pipeline.text.spans import quote_of
from reviewapp.errors import UserError
from reviewapp.jobs import worker
from reviewapp.jobs.models import Job
from reviewapp.projects.models import Document
from reviewapp.reports import costs, freshness, gating
from reviewapp.reports.crosscheck_inputs import CrosscheckCollector
from reviewapp.reports.measured import Measured
from reviewapp.reports.models import MEASURED, Report
from reviewapp.reports.repeated_runs import RepeatedRuns
from reviewapp.reports.rows import Rows, said
from reviewapp.reports.truth import GroundTruthSource
from reviewapp.review.live_decisions import LiveDecisions, live_decisions_by_document
from reviewapp.review.passages import snippet
from reviewapp.runs import record_storage
from reviewapp.runs.models import Record, Run, Work
from reviewapp.vocabularies import loading

_DOCUMENTS_AT_ONCE = 100


@transaction.atomic
def measure(report: Report) -> None:
    # First, so that whatever changes while this works makes the result stale.
    stamp = freshness.current_stamp(report)
    survey = _ReportBuilder(report)
    states = list(report.run.work.order_by("document").values_list("document", "state", "stored"))
    # A standard run's first pass is under review, deep pass or not. A study measures the models.
    early = report.run.config.adds_to_first_pass
    failed = [pk for pk, state, _ in states if state == Work.State.FAILED]
    done = [
        pk
        for pk, state, stored in states
        if state == Work.State.DONE or (early and stored and state != Work.State.FAILED)
    ]
    survey.truths.basis.first_pass_only = len(done) - sum(state == Work.State.DONE for _, state, _ in states)
    survey.truths.basis.failed, survey.truths.basis.waiting = (
        len(failed),
        len(states) - len(done) - len(failed),
    )
    report.progress, report.total = 0, len(done) + len(failed)
    # A failed document has records to ship or hold, but what it lacks is not known to be a miss.
    for ids, scorable in ((done, True), (failed, False)):
        for start in range(0, len(ids), _DOCUMENTS_AT_ONCE):
            batch = list(
                Document.objects.filter(pk__in=ids[start : start + _DOCUMENTS_AT_ONCE]).order_by("pk")
            )
            survey.take(batch, scorable=scorable)
            report.progress += len(batch)
    result = MEASURED.dump_python(survey.result(), mode="json")
    report.finish(result=result, tallies=survey.tallies, stamp=stamp, measured_at=timezone.now())


class _ReportBuilder:
    def __init__(self, report: Report) -> None:
        self.run = run = report.run
        self.vocabulary = loading.vocabulary(
            run.vocabulary, run.config.branches, run.config.synonyms, run.config.language
        )
        self.truths = GroundTruthSource(run)
        self.rows = Rows(report)
        self.receiver = CrosscheckCollector(run, self.vocabulary, self.truths.splits)
        self.repeats = RepeatedRuns(run, self.vocabulary, self.rows)
        self.tallies: dict[int, tuple[int, ...]] = {}
        self.decision_seconds: dict[int, float | None] = {}

    def take(self, documents: Sequence[Document], *, scorable: bool) -> None:
        decided = live_decisions_by_document(self.run.project, documents)
        self.rows.withheld = {each.pk for each in documents if self.truths.is_withheld(each)}
        truths = self.truths.of(documents, decided) if scorable else {}
        rows = list(Record.objects.filter(run=self.run, document__in=documents).order_by("start", "pk"))
        records: dict[int, list[tuple[Record, RecordValue]]] = defaultdict(list)
        for row, record in zip(rows, record_storage.load(rows), strict=True):
            records[row.document_id].append((row, record))
        for document in documents:
            own, truth = records[document.pk], truths.get(document.pk)
            self._document(document, own, decided[document.pk], truth)
            self.receiver.take(document, [record for _, record in own], truth)
        self.repeats.take(documents, truths)
        self.rows.flush()

    def result(self) -> Measured:
        config = self.run.config
        return Measured(
            basis=self.truths.basis,
            census=self.rows.taker.census(),
            costs=costs.of_calls(self.run) | costs.of_person(list(self.decision_seconds.values())),
            repeat_f1=self.repeats.f1(),
            todo=self.rows.todo.ranked(),
            todo_wordings=len(self.rows.todo),
            gate=gating.gate(self.run.project, self.run.corpus, self.vocabulary),
            crosscheck=crosscheck(config, self.receiver.received(self.truths.in_examples)),
        )

    def _document(
        self,
        document: Document,
        records: list[tuple[Record, RecordValue]],
        live: LiveDecisions,
        truth: GroundTruth | None,
    ) -> None:
        def shown(mention: Annotation) -> dict[str, object]:
            return said(quote_of(document.text, mention.segments), mention.codes, "No concept")

        cases = [self._case(row, record, live) for row, record in records]
        seen = tag_document(cases, truth, self.vocabulary)
        for (row, _), case, each in zip(records, cases, seen.records, strict=True):
            decided = None
            if case.overruled:
                decided = [shown(mention) for mention in case.decided or ()] or [
                    said("", (), "Not a mention")
                ]
            mention, gold = case.record.mention, each.gold and [shown(each.gold)]
            codes = [code for m in case.decided or () if m.segments == mention.segments for code in m.codes]
            detail = {"outcome": _outcome(each, TagFamily.IS), "gold": gold, "decided": decided}
            self.rows.add(document.pk, row.pk, each.tags, row.wording, mention.words, codes, **detail)
        for each in seen.missed:
            assert each.gold
            place = each.gold.segments and astuple(snippet(document.text, each.gold.segments))
            outcome = _outcome(each, TagFamily.LOST)
            self.rows.add(
                document.pk, None, each.tags, outcome=outcome, gold=[shown(each.gold)], snippet=place
            )
        if seen.counts:
            self.tallies[document.pk] = astuple(seen.counts.exact.coded)

    def _case(self, row: Record, record: RecordValue, live: LiveDecisions) -> Case:
        conditions = frozenset(map(Condition, row.conditions))
        segments = record.mention.segments
        decision = live.settling(segments, row.wording)
        if decision is None:
            # Complete text that leaves a record out says that it is not a mention.
            return Case(record, row.code, conditions, () if row.standing == Record.Standing.DROPPED else None)
        # A first review stays out of sight until its blind second review is in.
        if decision in live.awaiting:
            return Case(record, row.code, conditions)
        self.decision_seconds[decision.pk] = decision.seconds
        if live.dispute(decision):
            return Case(record, row.code, conditions, disputed=True)
        mentions = [Annotation(each.segments, tuple(each.codes), each.denied) for each in decision.resulting]
        in_place = [each for each in mentions if each.segments == segments]
        return Case(record, row.code, conditions, tuple(in_place or mentions))


def _outcome(row: row_tags.TaggedRow, family: TagFamily) -> str:
    return next((tag for tag in row.tags if tag.startswith(family(""))), "")


REPORT_JOB = worker.JobKind(Report, measure)
_POLL_SECONDS = 0.25


def measured_now(run: Run, *, afresh: bool = False) -> Report:
    """For commands: a current report, made in this process unless a worker is making it already."""
    report, _ = Report.objects.get_or_create(run=run)
    if report.state == Job.State.RUNNING:
        _see_through(report)
    if afresh or report.state == Job.State.FAILED or report.stamp != freshness.current_stamp(report):
        freshness.requeue(report)
    _see_through(report)
    if report.state == Job.State.FAILED:
        raise UserError(f"The report of run {run.number} could not be made. {report.error}")
    return report


def _see_through(report: Report) -> None:
    while not report.ended:
        dead = Report.objects.filter(pk=report.pk, state=Job.State.RUNNING, due_at__lte=timezone.now())
        dead.update(state=Job.State.QUEUED, lease=None)
        worker.perform(REPORT_JOB, report.pk)
        report.refresh_from_db()
        if not report.ended:
            time.sleep(_POLL_SECONDS)
