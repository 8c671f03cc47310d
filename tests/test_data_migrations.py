"""The statements that fill in what release 0.1.0 did not store, on rows that are put back as it left them."""

from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from reviewapp.audits import auditing, closing
from reviewapp.certificates.models import Audit, Batch, Findings
from reviewapp.coding import services
from reviewapp.projects.access import log
from reviewapp.projects.models import LastNumber
from reviewapp.projects.numbering import next_number
from reviewapp.review import document_counts
from tests import builders
from tests.certificates.scene import sixty_records, start
from tests.pages import words_on
from tests.review import scene


def execute(migration, statement):
    with connection.cursor() as cursor:
        cursor.execute(getattr(import_module(f"reviewapp.{migration}"), statement))


def test_a_closed_audit_keeps_its_findings_and_owns_up_to_those_already_lost(
    corpus, lead, vocabulary, client
):
    run = sixty_records(corpus, lead)
    closed = start(lead, run)
    for is_right in (True, True, True, False):
        draw = auditing.next_draw(user=lead, audit=closed)
        auditing.answer(user=lead, draw=draw, accepted=draw.claim if is_right else None)
    closing.close_audit(user=lead, audit=closed)
    still_open = start(
        lead, scene.run(corpus.project.corpora.create(name="Other"), lead, "[hazy] " * 60)[0].run
    )
    Audit.objects.update(found=None)
    closed.draws.filter(position=1).delete()

    execute("certificates.migrations.0002_findings", "KEEP_FINDINGS")
    closed.draws.all().delete()

    assert Audit.objects.get(pk=closed.pk).findings == Findings(right=2, wrong=1, unanswered=4, unknown=1)
    assert Audit.objects.get(pk=still_open.pk).found is None
    assert "1 of the sample's records went with deleted" in words_on(client, lead, closed.get_absolute_url())


def test_numbers_that_only_the_log_remembers_are_not_given_again(project, lead):
    for action in (
        "started run 12 on started run 99",
        "started run 9, a cold repeat of run 1",
        "started audit 3 of run 12",
        "started consistency experiment 5",
        "cancelled run 40",
    ):
        log(lead, project, action)
    assert not LastNumber.objects.exists()
    execute("projects.migrations.0007_last_numbers", "NUMBERS_FROM_LOG")
    following = [next_number(project, rows) for rows in (project.runs, project.audits, project.experiments)]
    assert following == [13, 4, 6]


def test_documents_of_an_earlier_run_that_have_no_record_are_counted(corpus, lead, vocabulary, work):
    for text in ("A rash.", "All is well."):
        builders.document(corpus, text)
    run = services.start_run(user=lead, corpus=corpus, use_models=False)
    work()
    run.work.update(has_records=None)
    execute("runs.migrations.0009_taking_over", "MARK_READ_DOCUMENTS")
    assert document_counts.of_corpus(corpus.project, corpus).sentence == "Of 2 documents, 1 has no record."


def test_a_corpus_s_earlier_audits_become_its_first_batch(corpus, lead, vocabulary):
    run = sixty_records(corpus, lead)
    closing.abandon_audit(user=lead, audit=start(lead, run))
    start(lead, run, most_audits=20)
    builders.document(corpus, "Added later.")
    expected = Batch.objects.values("number", "last_document", "fingerprints", "stored_attempts").get()
    placeholder = Batch.objects.get()
    Batch.objects.update(corpus=None)

    execute("certificates.migrations.0004_batches", "FIRST_BATCHES")

    placeholder.delete()
    assert Batch.objects.values(*expected).get() == expected
    assert Batch.objects.get().audits.count() == 2


def test_a_trigram_index_is_made_after_its_extension_in_whatever_order_the_apps_go():
    graph = MigrationLoader(None).graph
    users = [key for key, each in graph.nodes.items() if "gin_trgm_ops" in repr(each.operations)]
    assert ("projects", "0013_page_indexes") in users
    assert [key for key in users if ("vocabularies", "0001_initial") not in graph.forwards_plan(key)] == []
