from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from pipeline.layers.refusal import Rule
from pipeline.process import process, process_many
from reviewapp import job_kinds
from reviewapp.coding import batches, processing, progress, services
from reviewapp.errors import UserError
from reviewapp.jobs import dispatch
from reviewapp.projects.models import Document
from reviewapp.runs import record_storage
from reviewapp.runs.models import Record, Run, Work
from tests import builders
from tests.coding.interfering import code_with
from tests.desk.drivers import Caller

TEXTS = ("Some nausea.", "A rash, and no headache.", "All is well.")


@pytest.fixture
def lines(corpus, vocabulary):
    return [builders.document(corpus, f"{TEXTS[n % 3]} Day {n}.") for n in range(60)]


@pytest.fixture
def start(lines, corpus, lead, work):
    return lambda **options: services.start_run(user=lead, corpus=corpus, **{"use_models": False} | options)


@pytest.fixture
def sizes(monkeypatch):
    """Of the batches that the pipeline is given."""
    seen = []

    def counting(contexts, **options):
        seen.append(len(contexts))
        return process_many(contexts, **options)

    monkeypatch.setattr(processing, "process_many", counting)
    return seen


def one_job(run):
    job_kinds.perform(Work, run.work.filter(state=Work.State.QUEUED).earliest("pk").pk)


def states(run):
    return Counter(run.work.values_list("state", flat=True))


def claims(run):
    rows = run.records.order_by("document", "start")
    ended = run.work.order_by("document").values_list("state", "stored", "has_records")
    return list(rows.values_list("document", "segments", "code", "denied", "shipped", "standing")), list(
        ended
    )


def test_batches_store_what_single_documents_do(start, work, sizes, monkeypatch):
    together = start()
    work()
    assert (sizes[0], sum(sizes)) == (8, 60)
    monkeypatch.setattr(batches, "MOST_DOCUMENTS", 1)
    alone = start()
    work()
    assert claims(together) == claims(alone)
    assert Run.objects.get(pk=together.pk).state == Run.State.FINISHED
    assert all(each.menu for each in record_storage.load(list(together.records.all())))
    assert together.records.count() == 60


def test_the_statements_that_store_a_batch_do_not_grow_with_it(start, sizes, monkeypatch):
    def writes(most):
        monkeypatch.setattr(batches, "MOST_DOCUMENTS", most)
        with CaptureQueriesContext(connection) as queries:
            one_job(run)
        return sum(each["sql"].lstrip().startswith(("INSERT", "UPDATE")) for each in queries)

    run = start()
    writes(1)
    assert writes(4) == writes(7)
    assert sizes == [1, 4, 7]


def test_long_documents_go_alone(start, work, sizes, monkeypatch):
    monkeypatch.setattr(batches, "MOST_BYTES", 30)
    start()
    work()
    assert sizes == [1] * 60


@pytest.mark.parametrize("bad", [0, 5], ids=["the claimed one", "a companion"])
def test_one_bad_document_fails_alone(start, lines, work, monkeypatch, bad):
    def failing(context, **options):
        if context.document.id == lines[bad].key:
            raise UserError("Too odd.")
        return process(context, **options)

    code_with(monkeypatch, failing)
    run = start()
    work()
    assert list(run.work.filter(state="failed").values_list("document", "error")) == [
        (lines[bad].pk, "Too odd.")
    ]
    assert states(run) == {"done": 59, "failed": 1}
    assert not run.records.filter(document=lines[bad]).exists()


def test_after_a_worker_dies_each_of_its_documents_goes_alone_and_ends_once(start, work, monkeypatch):
    def dying(context, **options):
        raise SystemExit

    run = start()
    with monkeypatch.context() as patch:
        code_with(patch, dying)
        with pytest.raises(SystemExit):
            one_job(run)
    assert states(run)["running"] == 8
    run.work.filter(state="running").update(due_at=timezone.now())
    dispatch.sweep()
    work()
    assert (states(run), run.records.count()) == ({"done": 60}, 60)
    assert run.work.filter(attempts=2).count() == 8


def test_a_companion_whose_lease_has_ended_is_left_to_its_new_worker(start, lines, work, monkeypatch):
    def slow(context, **options):
        if context.document.id == lines[4].key:
            run.work.filter(document=lines[4]).update(due_at=timezone.now())
            dispatch.sweep()
        return process(context, **options)

    run = start()
    with monkeypatch.context() as patch:
        code_with(patch, slow)
        one_job(run)
    assert (states(run)["done"], run.records.filter(document=lines[4]).count()) == (7, 0)
    work()
    assert (states(run), run.records.count()) == ({"done": 60}, 60)


def test_a_batch_that_is_called_off_waits_whole_for_the_run_to_be_resumed(start, lead, work, monkeypatch):
    def cancelled_meanwhile(context, **options):
        if Run.objects.filter(pk=second.pk, state="running").exists():
            services.cancel(user=lead, run=Run.objects.get(pk=second.pk))
        return process(context, **options)

    start()
    work()
    second = start()
    with monkeypatch.context() as patch:
        code_with(patch, cancelled_meanwhile)
        one_job(second)
    assert set(second.work.values_list("state", "attempts")) == {("waiting", 0)}


def test_a_decided_record_is_not_asked_again_after_a_batch(start, project, annotator, lines, work):
    start()
    work()
    Caller(project, annotator).show(document=lines[6].pk).decide("S:1")
    second = start()
    work()
    settled = second.records.filter(standing=Record.Standing.SETTLED)
    assert [each.document for each in settled] == [lines[6]]


def test_a_first_pass_goes_in_batches_and_then_waits_for_the_deep_pass(start, models, sizes):
    run = start(use_models=True)
    one_job(run)
    assert sizes == [8]
    assert set(run.work.filter(stored=True).values_list("state", "attempts")) == {("waiting", 0)}
    assert progress.progress(run).first_pass == 8
    assert set(run.records.values_list("provisional", flat=True)) == {True}


def test_a_rule_that_is_changed_while_a_batch_is_coded_applies_to_it(start, monkeypatch):
    def changed_meanwhile(context, **options):
        Run.objects.filter(pk=run.pk).update(rule=str(Rule.parse("everything")))
        return process(context, **options)

    run = start()
    one_job(run)
    before = set(run.records.values_list("pk", flat=True))
    assert run.records.filter(shipped=False).exists()
    code_with(monkeypatch, changed_meanwhile)
    one_job(run)
    assert set(run.records.exclude(pk__in=before).values_list("shipped", flat=True)) == {True}


def test_a_large_run_gives_way_to_a_small_one(start, project, lead, monkeypatch):
    large = project.corpora.create(name="Large")
    Document.objects.bulk_create(Document(corpus=large, key=n, text="Some nausea.") for n in range(101))
    runs = services.start_run(user=lead, corpus=large, use_models=False), start()
    assert [run.work.first().gives_way for run in runs] == [True, False]
