"""A worker's job: documents through the pipeline, and their records into the database."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from pipeline import documents
from pipeline import records as values
from pipeline.config import ProposingSystem
from pipeline.context import Context
from pipeline.layers.evidence import vote_and_judge
from pipeline.llm.chat import ServerUnavailable
from pipeline.passes.coded import CodedDocument
from pipeline.process import process_many
from pipeline.readers.protocol import UnreadPassage
from pipeline.text.spans import Segments, as_segments
from reviewapp.certificates.models import Audit
from reviewapp.coding import batches, covering, handover, later_passes, rereading
from reviewapp.conditions import among, of_type
from reviewapp.jobs import lock_waits
from reviewapp.jobs.models import LeaseLost
from reviewapp.jobs.worker import Postponed
from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.learning import weights
from reviewapp.learning.memory import memory_of
from reviewapp.projects.models import Document, Project
from reviewapp.review.models import Decision
from reviewapp.review.settling import reconcile
from reviewapp.runs import backlog, model_server, record_storage, scheduling
from reviewapp.runs.calls import Cancelled, RecordedChat
from reviewapp.runs.models import Record, Run, Work
from reviewapp.vocabularies import loading

logger = logging.getLogger(__name__)


def process(work: Work) -> None:
    run = work.run
    scheduling.advance(run)
    backlog.plan_rest(run, wait=False)
    try:
        if run.state != Run.State.RUNNING:
            raise Cancelled
        _require_ready(run)
        if not work.is_first_of_two_passes and run.config.models:
            _require_no_audit(run)
            model_server.require(run.config.models, user="run")
        _wait_for(run, "")
        (_later_pass if work.stored else _first_pass)(work)
    except Cancelled:
        scheduling.set_aside(work)
    except (ServerUnavailable, Postponed) as reason:
        _wait_for(run, str(reason))
        raise Postponed(str(reason)) from reason


def _require_ready(run: Run) -> None:
    if run.vectors.state == Work.State.FAILED:
        raise Postponed("The vocabulary could not be embedded. Retry that on its page.")
    if not run.vectors.ready:
        raise Postponed("The vocabulary is still being embedded.")
    # A re-read reuses the replies of the run before it, so it waits for them.
    if first := Run.objects.filter(rereads__run=run, active=True, state=Run.State.RUNNING).first():
        raise Postponed(f"{first} has to finish first.")


def _require_no_audit(run: Run) -> None:
    if run.config.has_deep_pass and (audit := run.audits.filter(state=Audit.State.OPEN).first()):
        raise Postponed(f"The deep pass goes on when audit {audit.number} is closed.")


def _wait_for(run: Run, reason: str) -> None:
    if run.waiting_for != reason:
        run.waiting_for = reason
        Run.objects.filter(pk=run.pk, state=Run.State.RUNNING).update(waiting_for=reason)


def _first_pass(work: Work) -> None:
    """The first of two, or the only one. Where it calls no model, it takes a batch of documents."""
    context = _context(work)  # Loading can take longer than the companions' lease.
    companions = batches.take_companions(work) if work.queue is WorkerQueue.ENCODING else []
    if companions:
        try:
            _code_batch(work, companions, context)
            return
        except Exception as error:
            blameless = isinstance(error, Cancelled | Postponed | LeaseLost) or lock_waits.timed_out(error)
            batches.give_back(work, companions, to_go_alone=not blameless)
            if blameless:
                raise
            logger.exception("The batch of work %s failed, so each of its documents goes alone.", work.pk)
            work.run.refresh_from_db()
    _code_batch(work, [], context)


def _code_batch(work: Work, companions: Sequence[Work], context: Context) -> None:
    run, batch, provisional = work.run, [work, *companions], work.is_first_of_two_passes
    contexts = [context, *(replace(context, document=_document(run, each.document)) for each in companions)]
    results = process_many(contexts, first_pass_only=provisional)
    if complete := run.every_verdict and not provisional:
        results = list(map(_with_every_verdict, contexts, results))
    records = record_storage.NewRecords(
        run, {each.document_id: result.records for each, result in zip(batch, results, strict=True)}
    )
    with _storing(run, batch, has_read_all=not all(each.unread for each in results)):
        if run.every_verdict and not (complete or provisional):
            raise Postponed("")  # The lead has just asked for more. The calls so far are stored.
        held = {work.pk, *batches.leased(work, companions).select_for_update().values_list("pk", flat=True)}
        coded = {each: result for each, result in zip(batch, results, strict=True) if each.pk in held}
        records.save({each.document_id for each in coded}, provisional=provisional)
        _settle(run, [each.document for each in coded])
        _end_batch(work, coded)


def _end_batch(work: Work, coded: dict[Work, CodedDocument]) -> None:
    """In a run with a deep pass, the documents wait again, for that."""
    provisional = work.is_first_of_two_passes
    state: dict[str, object]
    if provisional:
        state = {"state": Work.State.WAITING, "lease": None, "attempts": 0}
    else:
        state = {"state": Work.State.DONE, "finished_at": timezone.now(), "unread": []}
    alike: dict[bool, list[Work]] = {True: [], False: []}
    for each, result in coded.items():
        if not provisional and (result.unread or each == work):
            continue
        alike[bool(result.records)].append(each)
    ended = sum(
        batches.leased(work, rows).update(stored=True, has_records=has_records, error="", **state)
        for has_records, rows in alike.items()
    )
    if ended < sum(map(len, alike.values())):
        raise LeaseLost
    if provisional:
        scheduling.advance(work.run)
        return
    # The claimed one comes last, since its end moves the run on.
    for each, result in reversed(coded.items()):
        if result.unread or each == work:
            _finish(each, result, has_records=bool(result.records))


def _later_pass(work: Work) -> None:
    run, rows = work.run, Record.objects.filter(run=work.run, document=work.document).order_by("pk")
    earlier = list(rows)
    stored = list(zip(earlier, record_storage.load(earlier), strict=True))
    kept = later_passes.kept_places(stored, later_passes.relied_on(work)) if stored else frozenset()
    context = replace(_context(work), kept=kept if run.config.has_deep_pass else frozenset())
    # A retry goes through the whole pipeline again. Only the calls that failed are made again.
    is_due = run.config.has_deep_pass and not work.deep_stored
    again = is_due or work.unread or any(row.incomplete for row in earlier)
    result = process_many([context])[0] if again else CodedDocument(tuple(record for _, record in stored))
    if complete := run.every_verdict:
        result = _with_every_verdict(context, result)
    found = result.records

    with _storing(run, [work], has_read_all=not result.unread):
        if run.every_verdict and not complete:
            raise Postponed("")  # The lead has just asked for more. The calls so far are stored.
        if stored:
            _require_no_audit(run)
            # Nobody can take a lease on a record, or open the document, until this is stored.
            list(rows.select_for_update().values_list("pk"))
            Work.objects.select_for_update(no_key=True).only("pk").get(pk=work.pk)
            relied = later_passes.relied_on(work)
            newly_kept = later_passes.kept_places(stored, relied) - kept
            if run.config.has_deep_pass and _changes_any(newly_kept, stored, found):
                raise Postponed("")  # Somebody has just come to rely on one. The calls so far are stored.
            later_passes.store(work, stored, found, relied)
        else:
            record_storage.save(run, work.document, found)
        _settle(run, [work.document])
        _finish(work, result, has_records=rows.exists())


def _with_every_verdict(context: Context, result: CodedDocument) -> CodedDocument:
    return replace(result, records=tuple(vote_and_judge(context, record) for record in result.records))


def _finish(work: Work, result: CodedDocument, *, has_records: bool) -> None:
    deep = work.run.config.has_deep_pass
    unread = [{"reader": each.reader, "span": each.span, "cause": each.cause} for each in result.unread]
    work.finish(
        _describe(result.unread),
        stored=True,
        deep_stored=deep,
        unread=unread,
        has_records=None if unread and not deep else has_records,
    )


def _changes_any(
    places: frozenset[Segments], stored: later_passes.Stored, found: Sequence[values.Record]
) -> bool:
    def claim(record: values.Record) -> object:
        return record.mention.segments, record.answer, record.mention.denied, record.mention.attributes

    asked = (each for _, each in stored if each.mention.segments in places)
    return not set(map(claim, asked)) <= set(map(claim, found))


@contextmanager
def _storing(run: Run, batch: Sequence[Work], *, has_read_all: bool) -> Iterator[None]:
    with transaction.atomic():
        if has_read_all and (replaced := handover.take_over_if_due(run)):
            rereading.follow_takeover(replaced, run)
        scheduling.lock(run)
        locked = Document.objects.filter(among("pk", [each.document_id for each in batch])).order_by("pk")
        list(locked.select_for_update(no_key=True).values_list("pk"))
        yield


def _settle(run: Run, coded: Sequence[Document]) -> None:
    ids = [each.pk for each in coded]
    covering.mark(run, ids)
    decisions = Decision.objects.filter(of_type(run.project_id), among("document", ids))
    decided = set(decisions.values_list("document", flat=True).distinct())
    for document in coded:
        if document.pk in decided:
            reconcile(run.project, document)


def _context(work: Work) -> Context:
    run, config = work.run, work.run.config
    return Context(
        _document(run, work.document),
        config,
        loading.vocabulary(run.vocabulary, config.branches, config.synonyms, config.language),
        loading.index(run.vectors, config.branches),
        memory_of(run),
        RecordedChat(work) if config.reader else None,
        work.retries,
        weights.load(run.project, config.learner),
    )


def _document(run: Run, row: Document) -> documents.Document:
    config = run.config
    return documents.Document(
        row.key,
        row.text,
        _given(run.project, row) if config.given else None,
        predictions=_proposed(config.proposer, row) if config.proposer else None,
    )


def _given(project: Project, document: Document) -> tuple[documents.Annotation, ...]:
    places = (document.given or {}).get(str(project.pk), ())
    return tuple(documents.Annotation(as_segments(each)) for each in places)


def _proposed(system: ProposingSystem, document: Document) -> tuple[documents.Annotation, ...]:
    return document.proposed.get(proposal_set=system.stored_as).mentions


def _describe(unread: Sequence[UnreadPassage]) -> str:
    sentences = [
        f"The {each.reader} reader failed on characters {each.span[0]:,} to {each.span[1]:,}: "
        f"{each.cause.phrase}."
        for each in unread
    ]
    more = [f"So did {len(sentences) - 3} more readings."] if len(sentences) > 3 else []
    return " ".join(sentences[:3] + more)
