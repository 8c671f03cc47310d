"""Erasure reaches into everything that learned from a document, so it is tested with a learner at hand."""

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from pipeline.formats.writers.registry import Format
from reviewapp.coding import services
from reviewapp.consistency import planning
from reviewapp.consistency import services as experiments
from reviewapp.corpora.uploads import upload_corpus
from reviewapp.erasure.services import request_erasure
from reviewapp.errors import UserError
from reviewapp.exports.options import Content, Options
from reviewapp.exports.services import download, start_export
from reviewapp.learning.memory import memory_of
from reviewapp.projects.models import Document, Project
from reviewapp.reports import freshness
from reviewapp.reports.models import Report
from reviewapp.training import versions
from tests.certificates import scene as audits
from tests.consistency.models import Lister
from tests.exports.reading import export
from tests.learning.scene import answers, documents, teach

pytestmark = pytest.mark.usefixtures("vocabulary")

SECRET = "xanthic"


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.fixture
def finish(work, django_capture_on_commit_callbacks):
    def do_all():
        with django_capture_on_commit_callbacks(execute=True):
            work()

    return do_all


@pytest.fixture
def erase(lead, finish):
    def erased(target):
        job = request_erasure(user=lead, target=target)
        finish()
        job.refresh_from_db()
        assert (job.state, job.error) == ("done", "")
        return " ".join(job.consequences)

    return erased


@pytest.fixture
def places(files):
    """The tables and files in which the secret word stands."""

    def found():
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f'SELECT FROM "{table}" t WHERE t::text ILIKE %s', [f"%{SECRET}%"])
                if cursor.rowcount:
                    yield table
        yield from (path.name for path in files() if SECRET.encode() in path.read_bytes())

    return lambda: set(found())


@pytest.fixture
def private(lead, project, corpus, models, finish):
    """It has become a decision, a remembered wording, an example in other prompts, and an export."""
    [document, _] = teach(lead, project, f"I felt [{SECRET}|S:2] today.", "So [foggy|S:1].")
    documents(corpus, "A rash, and foggy.")
    for each in (corpus, document.corpus):
        run = services.start_run(user=lead, corpus=each)
        finish()
        freshness.report_of(run)
    freshness.gatecheck_of(document.corpus.project, document.corpus)
    models.script = Lister([[SECRET]])
    requested = planning.ExperimentRequest(
        "symptoms", models=["reader"], text=document.text, pairs=["soft"], temperatures=[0.4], trials=2
    )
    experiments.start(user=lead, plan=planning.plan(user=lead, project=project, requested=requested))
    start_export(user=lead, project=project, options=Options())
    finish()
    return document


@pytest.mark.parametrize("kind", ["document", "corpus", "project"])
def test_no_table_and_no_file_keeps_a_word_of_it(private, erase, places, kind):
    assert places() >= {
        "runs_run",
        "runs_modelcall",
        "learning_wordingvector",
        "consistency_call",
        "data.jsonl",
    }
    erase({"document": private, "corpus": private.corpus, "project": private.corpus.project}[kind])
    assert places() == set()


def test_the_rest_stays_and_the_lead_is_told_what_went(private, erase, corpus, project, lead, client):
    before = answers(corpus.runs.get())
    told = erase(private)

    assert answers(corpus.runs.get()) == before
    assert [each.text for each in corpus.runs.get().config.examples] == ["So foggy."]
    assert project.decisions.exists()
    assert all(part in told for part in ("Run 1 had a worked example", "is withdrawn", "experiment 1"))
    with pytest.raises(UserError, match="withdrawn"):
        download(user=lead, export=project.exports.get())
    client.force_login(lead)
    for page in (corpus.runs.get(), private.corpus.runs.get(), project.exports.get(), project):
        assert client.get(page.get_absolute_url()).status_code == 200


def test_an_export_of_another_corpus_stays(lead, project, corpus, finish, erase):
    [doomed] = documents(project.corpora.create(name="Letters"), "A rash.")
    other = start_export(user=lead, project=project, options=Options(corpora=(corpus.pk,)))
    finish()
    assert erase(doomed) == ""
    other.refresh_from_db()
    assert other.ready


def confirmation(client, lead, document):
    client.force_login(lead)
    return client.get(f"/projects/{document.corpus.project_id}/corpora/documents/{document.pk}/delete/").text


def test_only_exports_that_may_hold_its_text_go_and_they_are_named_first(client, lead, corpus, erase):
    [doomed] = documents(corpus, "A rash.")
    export(lead, "with-text", content=Content.RECORDS)
    export(lead, "without-text", content=Content.RECORDS, text=False)
    export(lead, "table-without-text", content=Content.RECORDS, text=False, format=Format.CSV)
    export(lead, "decisions-on-others")
    released = export(lead, "from-the-first-release", content=Content.RECORDS, text=False)
    del released.manifest["holds_text"]
    released.save()
    client.force_login(lead)
    assert "may have left documents" in client.get(released.get_absolute_url()).text
    exports, page = corpus.project.exports, confirmation(client, lead, doomed)

    erase(doomed)

    named = {each.name for each in exports.all() if f">{each}<" in page}
    assert named == {each.name for each in exports.filter(withdrawn=True)}
    assert named == {"with-text", "from-the-first-release"}


def test_an_export_of_another_corpus_goes_if_a_worked_example_quotes_it(private, lead, corpus, erase, places):
    other = export(lead, corpora=(corpus.pk,), content=Content.RECORDS)
    assert SECRET in str(other.manifest)
    erase(private)
    assert places() == set()


def test_the_lead_is_told_where_they_have_the_same_text(client, lead, project, corpus, outsider, erase):
    doomed, _ = documents(corpus, "A rash.", "An ache.")
    documents(project.corpora.create(name="Letters"), "A rash.", "A rash.", "An ache.")
    documents(outsider.memberships.get().project.corpora.create(name="Theirs"), "A rash.")
    told = "The corpus “Letters” still has the same text, in 2 other documents."

    page = confirmation(client, lead, doomed)

    assert (told in page, "Theirs" in page) == (True, False)
    assert erase(doomed) == told


def test_the_next_run_has_forgotten_its_wordings(lead, project, corpus, run_now, erase):
    [taught] = teach(lead, project, "I felt [hazy|S:2].")
    [other] = documents(corpus, "So hazy.")
    assert answers(run_now())[other.text]
    erase(taught)
    assert not answers(run_now())[other.text]


def test_a_learner_that_knew_it_gives_way_to_the_next_and_loses_its_weights(
    lead, project, trainer, finish, erase, files
):
    doomed, _ = teach(lead, project, "I felt [foggy|S:2].", "So [hazy|S:2].")
    versions.request_training(user=lead, project=project, on_everything=True)
    finish()
    assert "Learner 1 was trained on it. Train a new version" in erase(doomed)

    versions.request_training(user=lead, project=project)
    finish()
    assert project.learners.get(in_use=True).number == 2
    assert [str(path) for path in files()] == [project.learners.get(number=2).weights.path]


def test_a_project_takes_its_files_and_vectors_and_leaves_other_projects(
    private, lead, project, outsider, vocabulary, erase, finish, files
):
    upload_corpus(user=lead, project=project, files=[ContentFile(b"id,text\n1,A rash.\n2,\n", "letters.csv")])
    finish()
    table = vocabulary.vectors.table
    assert table in connection.introspection.table_names()

    erase(project)
    assert files() == []
    assert table not in connection.introspection.table_names()
    assert Project.objects.get().name == "Elsewhere"


def test_a_run_that_waited_only_for_it_finishes(lead, corpus, erase):
    [document] = documents(corpus, "A rash.")
    run = services.start_run(user=lead, corpus=corpus, use_models=False)
    run.work.update(state="waiting")
    erase(document)
    run.refresh_from_db()
    assert run.state == "finished"


def test_nothing_leaves_an_open_audit_but_its_whole_corpus_can_go(lead, corpus, erase):
    audits.start(lead, audits.sixty_records(corpus, lead))
    with pytest.raises(UserError, match="Close or abandon it first"):
        request_erasure(user=lead, target=corpus.documents.first())
    erase(corpus)
    assert not Document.objects.exists()


def test_the_page_wants_the_word_typed(client, lead, project, corpus, finish):
    client.force_login(lead)
    address = f"/projects/{project.pk}/corpora/{corpus.pk}/delete/"
    assert "Type the word" in client.post(address, {"word": "yes"}).text

    progress = client.post(address, {"word": "Delete "})["Location"]
    finish()
    assert "The corpus “Posts” is deleted" in client.get(progress).text
    assert project.events.last().action == "deleted the corpus “Posts”"


def test_a_workers_memory_forgets_the_deleted_words_and_still_finds_the_others(private, erase, corpus):
    run = corpus.runs.get()
    assert SECRET in memory_of(run).entries
    erase(private)
    assert SECRET not in memory_of(run).entries
    assert run.vectors.wordings.filter(wording="foggy").exists()


def test_a_deletion_does_not_undo_that_a_run_was_scored(private, erase, corpus):
    made = Report.objects.get(run__corpus=corpus).created_at
    erase(private)
    assert Report.objects.get(run__corpus=corpus).created_at == made
