"""Pages, the API and exports say the same of an audit, and go on saying it."""

import pytest
from django.urls import reverse

from pipeline.layers.refusal import Rule
from reviewapp.audits import auditing, closing
from reviewapp.coding import services, shipping
from reviewapp.erasure.services import request_erasure
from reviewapp.exports.options import Content
from tests import builders
from tests.api.calling import Caller
from tests.certificates.scene import answer_all, audited, start
from tests.exports.reading import export
from tests.pages import words_on


@pytest.fixture
def promised(project, lead):
    """The certificate of the API's outcome, after checking that an export has the same."""

    def of(run):
        certificate = Caller(lead, f"/api/v1/projects/{project.pk}").get(f"/runs/{run.number}/outcome")
        [exported] = export(lead, content=Content.RECORDS).manifest["certificate"]["audits"]
        assert certificate["certificate"] == exported
        return exported

    return of


def test_the_promise_under_a_narrower_rule_is_for_what_ships(run, project, lead, client, work, promised):
    audit = audited(lead, run, "S:1")
    named = run.records.filter(shipped=True, standing="open").values("pk")[:20]
    run.records.filter(pk__in=named).update(conditions=["everything", "certified", "accept_strict"])
    shipping.set_rule(user=lead, run=run, rule=Rule.parse("accept_strict+certified"))
    certificate = promised(run)
    assert certificate["precision_at_least"] == pytest.approx(1 - audit.most_wrong / 20)
    assert (certificate["records"], certificate["meets_target"]) == (20, False)
    assert "below the audit's target of 70%" in certificate["statement"]
    client.force_login(lead)
    client.get(dial := reverse("reports:dial", args=[project.pk, run.number]))
    work()
    for page in (run.get_absolute_url(), dial, audit.get_absolute_url()):
        assert certificate["statement"] in words_on(client, lead, page)
    assert certificate["statement"] in export(lead, content=Content.RECORDS).manifest["certificate_note"]


def test_a_rule_that_ships_no_certified_record_promises_nothing(run, lead, client):
    audited(lead, run, "S:1")
    shipping.set_rule(user=lead, run=run, rule=Rule.parse("corroborated"))
    page = words_on(client, lead, run.get_absolute_url())
    assert "None of them is shipped here" in page
    assert "at least" not in page


def test_a_new_run_goes_on_shipping_only_what_is_certified(corpus, lead, vocabulary, work, promised):
    builders.document(corpus, "Then nausea. " * 60)
    first = services.start_run(user=lead, corpus=corpus, use_models=False)
    work()
    audited(lead, first, first.records.first().code)
    builders.document(corpus, "A rash.")
    second = services.start_run(user=lead, corpus=corpus, use_models=False)
    work()
    assert (promised(second)["records"], promised(second)["uncovered"]) == (52, 0)
    shipping.set_rule(user=lead, run=second, rule=Rule.parse("everything"))
    assert (promised(second)["records"], promised(second)["uncovered"]) == (52, 1)


def test_deleting_a_document_changes_no_finding_of_a_closed_audit(run, project, lead, client, work, promised):
    audit = start(lead, run, most_audits=20)
    mistake = auditing.next_draw(user=lead, audit=audit)
    auditing.answer(user=lead, draw=mistake, accepted=None)
    answer_all(lead, audit, "S:1")
    closing.close_audit(user=lead, audit=audit)
    request_erasure(user=lead, target=mistake.document)
    work()
    assert promised(run)["wrong_in_sample"] == 1
    page, answered = words_on(client, lead, audit.get_absolute_url()), f"{audit.plan.audits} of "
    assert "Wrong in the sample1" in page.replace("sample 1", "sample1")
    assert "1 wrong record was in a document that has since been deleted" in page
    assert answered in words_on(client, lead, reverse("certificates:list", args=[project.pk]))


def test_annotators_are_told_of_an_open_audit(run, project, lead, annotator, scientist, client):
    def overview(user):
        return words_on(client, user, project.get_absolute_url())

    audit = start(lead, run)
    assert "Audit 1 of Posts is open: 8 records wait for a blind answer." in overview(annotator)
    assert "Audit 1 of Posts is open" in words_on(
        client, annotator, reverse("review:desk", args=[project.pk])
    )
    assert "Audit 1" not in overview(scientist)
    answer_all(annotator, audit, "S:1")
    assert "It waits for the lead to close it." in overview(annotator)
    closing.close_audit(user=lead, audit=audit)
    assert "Audit 1" not in overview(annotator)
