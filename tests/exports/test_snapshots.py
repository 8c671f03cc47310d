"""What happens to an export while other things go on."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from reviewapp import job_kinds
from reviewapp.exports import isolation, run_output, services, writing
from reviewapp.exports.models import Export
from reviewapp.exports.options import Content, Options
from reviewapp.runs.models import Record
from tests.exports.reading import export, lines, quotes
from tests.review import scene

pytestmark = pytest.mark.usefixtures("vocabulary", "work")


def elsewhere(function):
    """Starts a function on a connection of its own."""

    def call():
        try:
            function()
        finally:
            connection.close()

    return ThreadPoolExecutor(1).submit(call)


@pytest.mark.django_db(transaction=True)
def test_changes_made_in_mid_export_are_not_in_it(corpus, lead, annotator, monkeypatch):
    _, second, third = scene.run(corpus, lead, "[Ache].", "[Rash].", "[Odd].")
    batches = run_output.batches

    def change():
        scene.decide(annotator, second, "S:6")
        Record.objects.filter(pk=third.pk).update(shipped=True)

    def interrupted(documents):
        for number, batch in enumerate(batches(documents)):
            yield batch
            if number == 0:
                elsewhere(change).result()

    monkeypatch.setattr(run_output, "_BATCH_DOCUMENTS", 1)
    monkeypatch.setattr(run_output, "batches", interrupted)

    row = export(lead, content=Content.RECORDS)

    assert [line["mentions"][0]["status"] for line in lines(row)] == ["held"] * 3
    assert scene.current(second.document) == [("Rash", ("S:6",), "reviewed")]


@pytest.mark.django_db(transaction=True)
def test_a_decision_that_commits_late_is_waited_for(project, corpus, lead, annotator, teammate, monkeypatch):
    slow, quick = scene.run(corpus, lead, "[Ache].", "[Rash].")
    written, may_commit = threading.Event(), threading.Event()

    def decide_slowly():
        with transaction.atomic():
            scene.decide(annotator, slow, "S:7")
            written.set()
            may_commit.wait(60)

    monkeypatch.setattr(isolation, "PATIENCE_SECONDS", 0)
    saving = elsewhere(decide_slowly)
    assert written.wait(60)
    scene.decide(teammate, quick, "S:6")
    row = services.start_export(user=lead, project=project, options=Options())
    job_kinds.perform(Export, row.pk)
    put_off = Export.objects.get()
    may_commit.set()
    saving.result()
    job_kinds.perform(Export, row.pk)

    assert (put_off.state, put_off.error) == ("queued", "Waiting for decisions that are being saved.")
    assert quotes(Export.objects.get()) == ["Ache", "Rash"]


def test_an_export_that_is_deleted_under_way_keeps_no_file(project, lead, monkeypatch):
    row, write, folders = (
        services.start_export(user=lead, project=project, options=Options()),
        writing._write,
        [],
    )

    def write_then_delete(export, folder):
        folders.append(folder)
        results = write(export, folder)
        services.delete_export(user=lead, export=row)
        return results

    monkeypatch.setattr(writing, "_write", write_then_delete)
    job_kinds.perform(Export, row.pk)

    assert [folder.exists() for folder in folders] == [False]


def test_a_done_export_is_not_written_again(corpus, lead, annotator):
    first, second = scene.run(corpus, lead, "[Ache] and [rash].")
    scene.decide(annotator, first, "S:7")
    row = export(lead)
    scene.decide(annotator, second, "S:6")

    job_kinds.perform(Export, row.pk)

    assert quotes(Export.objects.get()) == ["Ache"]


def test_the_number_of_queries_does_not_grow_within_a_batch(corpus, lead, annotator):
    records = scene.run(corpus, lead, *["[Ache] and [rash]."] * 5)

    def queries(decided):
        for record in decided:
            scene.decide(annotator, record, "S:7")
        with CaptureQueriesContext(connection) as captured:
            export(lead)
        return len(captured)

    assert queries(records[:1]) == queries(records[1:])
