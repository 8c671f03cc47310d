"""A worker's job: one document through the pipeline, and its records into the database."""

from collections.abc import Sequence

from django.db import transaction

from pipeline import documents
from pipeline.context import Context
from pipeline.llm.chat import ServerUnavailable
from pipeline.process import CodedDocument, vote_and_judge
from pipeline.process import process as run_pipeline
from pipeline.readers.protocol import UnreadPassage
from pipeline.text.spans import as_segments
from reviewapp.coding import covering, handover, rereading
from reviewapp.jobs.worker import Postponed
from reviewapp.learning import weights
from reviewapp.learning.memory import memory_of
from reviewapp.projects.models import Document
from reviewapp.review.settling import reconcile
from reviewapp.runs import model_server, record_storage, scheduling
from reviewapp.runs.calls import Cancelled, RecordedChat
from reviewapp.runs.models import Record, Run, Work
from reviewapp.vocabularies import loading


def process(work: Work) -> None:
    run = work.run
    scheduling.advance(run)
    try:
        if run.state != Run.State.RUNNING:
            raise Cancelled
        _require_ready(run)
        _wait_for(run, "")
        _process(work)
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
    if run.config.models:
        model_server.require(run.config.models, user="run")


def _wait_for(run: Run, reason: str) -> None:
    if run.waiting_for != reason:
        run.waiting_for = reason
        Run.objects.filter(pk=run.pk, state=Run.State.RUNNING).update(waiting_for=reason)


def _process(work: Work) -> None:
    run, context = work.run, _context(work)
    rows = list(Record.objects.filter(run=run, document=work.document).order_by("pk")) if work.stored else []
    stored = record_storage.load(rows)
    # A retry goes through the whole pipeline again. Only the calls that failed are made again.
    again = not work.stored or work.unread or any(row.incomplete for row in rows)
    result = run_pipeline(context) if again else CodedDocument(tuple(stored), ())
    complete = run.every_verdict
    found = [vote_and_judge(context, record) if complete else record for record in result.records]
    with transaction.atomic():
        if not result.unread and (replaced := handover.take_over_if_due(run)):
            rereading.follow_takeover(replaced, run)
        scheduling.lock(run)
        if run.every_verdict and not complete:
            raise Postponed("")  # The lead has just asked for more. The calls so far are stored.
        Document.objects.select_for_update(no_key=True).only("pk").get(pk=work.document_id)
        record_storage.update(run, work.document, list(zip(rows, stored, strict=True)), found)
        covering.mark(run, work.document)
        reconcile(work.document)
        unread = [{"reader": each.reader, "span": each.span, "cause": each.cause} for each in result.unread]
        has_records = None if unread else bool(rows or found)
        work.finish(_describe(result.unread), stored=True, unread=unread, has_records=has_records)


def _context(work: Work) -> Context:
    run, config = work.run, work.run.config
    return Context(
        documents.Document(
            work.document.key, work.document.text, _given(work.document) if config.given else None
        ),
        config,
        loading.vocabulary(run.vocabulary, config.branches, config.synonyms),
        loading.index(run.vectors, config.branches),
        memory_of(run),
        RecordedChat(work) if config.reader else None,
        work.retries,
        weights.load(run.project, config.learner),
    )


def _given(document: Document) -> tuple[documents.Annotation, ...]:
    return tuple(documents.Annotation(as_segments(each)) for each in document.given or ())


def _describe(unread: Sequence[UnreadPassage]) -> str:
    sentences = [
        f"The {each.reader} reader failed on characters {each.span[0]:,} to {each.span[1]:,}: "
        f"{each.cause.phrase}."
        for each in unread
    ]
    more = [f"So did {len(sentences) - 3} more readings."] if len(sentences) > 3 else []
    return " ".join(sentences[:3] + more)
