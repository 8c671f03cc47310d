import pytest
from django.urls import reverse

from reviewapp.coding import rereading, services, shipping
from reviewapp.exports.options import Content
from tests import builders
from tests.api.calling import Caller
from tests.exports.reading import content, export, mark_complete
from tests.pages import words_on
from tests.scripted import Script


@pytest.fixture
def counts(project, lead):
    """Uncoded, failed and without records, as the API has them."""
    api = Caller(lead, f"/api/v1/projects/{project.pk}")
    return lambda: tuple(api.get("/counts")["documents"][n] for n in ("uncoded", "failed", "without_records"))


@pytest.fixture
def overview(client, project, scientist):
    return lambda: words_on(client, scientist, project.get_absolute_url())


def test_a_corpus_that_is_coded_whole_is_ready_to_export(coded, lead, posts, overview, counts):
    shipping.set_rule(user=lead, run=coded(), rule=shipping.Rule.parse("everything"))
    assert "Ready to export" in overview()
    assert "Of 3 documents, 1 has no record." in overview()
    mark_complete(lead, posts[2])
    assert "Of 3 documents" not in overview()
    assert counts() == (0, 0, 0)


def test_a_run_that_failed_on_every_document_is_not_called_finished(coded, failing, overview, counts):
    failing()
    coded()
    assert "Ready to export" not in overview()
    assert "Finished" not in overview()
    assert "Of 3 documents, 3 failed." in overview()
    assert counts() == (0, 3, 0)


def test_a_trial_leaves_the_other_documents_uncoded(coded, lead, overview, counts):
    shipping.set_rule(user=lead, run=coded(limit=1), rule=shipping.Rule.parse("everything"))
    assert "Ready to export" not in overview()
    assert "Finished" not in overview()
    assert "Of 3 documents, 2 are not coded yet." in overview()
    assert counts() == (2, 0, 0)


def test_documents_added_since_are_counted_wherever_the_corpus_is_summed_up(
    coded, corpus, project, lead, annotator, client
):
    run = coded()
    builders.document(corpus, "A headache.")
    said = "Of 4 documents, 1 is not coded yet and 1 has no record."
    for page in (project, corpus, run):
        assert said in words_on(client, lead, page.get_absolute_url())
    assert said in words_on(client, annotator, project.get_absolute_url())
    assert "1 is not coded yet" in words_on(client, lead, reverse("projects:corpora", args=[project.pk]))
    expected = {"total": 4, "uncoded": 1, "failed": 0, "without_records": 1}
    assert Caller(lead, f"/api/v1/projects/{project.pk}").every("/corpora")[0]["coding"] == expected
    snapshot = export(lead, content=Content.RECORDS)
    assert snapshot.manifest["corpus_documents"] == expected
    assert said in content(snapshot, "README.md").decode()


def test_a_corpus_without_a_run_counts_as_uncoded(coded, project, counts):
    coded()
    builders.document(project.corpora.create(name="Letters"), "A headache.")
    assert counts() == (1, 0, 1)


def test_complete_documents_that_a_re_read_passes_over_are_not_uncoded(coded, posts, lead, work, counts):
    run = coded()
    mark_complete(lead, posts[0])
    again = rereading.reread(user=lead, run=run)
    work()
    again.refresh_from_db()
    assert (again.active, again.work.count(), counts()) == (True, 2, (0, 0, 1))


def test_documents_that_wait_only_for_more_verdicts_stay_coded(coded, models, lead, counts):
    run = coded(use_models=True)
    run.records.update(voting_outcome="not_run")
    shipping.run_missing_verdicts(user=lead, run=run)
    assert (run.state, counts()) == ("running", (0, 0, 1))


def test_a_document_that_the_model_failed_on_has_its_first_pass_while_it_is_retried(
    coded, models, lead, work, counts
):
    models.script = Script(read="{")
    run = coded(use_models=True)
    assert counts() == (0, 3, 0)
    services.retry_failed(user=lead, run=run)
    assert counts() == (0, 0, 1)
    models.script = Script()
    work()
    assert counts() == (0, 0, 1)
