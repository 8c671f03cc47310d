"""While an audit is open, nobody who could answer it sees what the run said of its records."""

import pytest
from django.urls import reverse

from pipeline.documents import Annotation
from pipeline.layers.refusal import Condition
from pipeline.measure.tags import TagFamily
from reviewapp.audits import closing
from reviewapp.errors import UserError
from reviewapp.exports.options import Content
from reviewapp.projects.models import Corpus
from reviewapp.review import assignments, deciding
from reviewapp.review.deciding import Subject
from reviewapp.review.models import Decision
from tests.api import calling
from tests.certificates.scene import answer_all, records_by_document, start
from tests.desk.drivers import Caller
from tests.exports.reading import content, export, lines, quotes
from tests.review.scene import decide, rerun


def test_the_desk_does_not_show_a_drawn_record_in_any_run(run, project, corpus, lead):
    audit = start(lead, run)
    rerun(corpus, lead, records_by_document(run))
    draw, person = audit.draws.first(), Caller(project, lead)
    hidden = [each.segments for each in audit.draws.filter(document=draw.document)]
    marks = [each["segments"] for each in person.show(document=draw.document_id).state["marks"]]
    assert len(marks) == 20 - len(hidden)
    assert not any(each in marks for each in hidden)
    assert "hidden while audit 1 is open" in person.complete(status=422)["error"]
    assert person.show(record=draw.record_id).state["record"] != draw.record_id
    assert person.client.get(person.url("records")).context["page"].paginator.count == 52
    assert len(person.post("preview", record=person.state["record"])["records"]) == 51


def test_a_drawn_record_is_decided_only_in_its_audit(run, project, lead):
    draw = start(lead, run).draws.first()
    with pytest.raises(UserError, match="in an open audit's sample"):
        decide(lead, draw.record, to=[])
    added = [Annotation(draw.claim.segments, ("S:1",))]
    with pytest.raises(UserError, match="in an open audit's sample"):
        deciding.decide(user=lead, project=project, subject=Subject(draw.document_id), mentions=added)
    free = run.records.exclude(pk__in=draw.audit.draws.values("record")).first()
    decide(lead, free, "S:1", repeats=list(run.records.all()))
    assert Decision.objects.count() == 52


def test_a_report_lists_no_drawn_record_to_the_lead(run, project, lead, scientist, client, work):
    def listed(user):
        client.force_login(user)
        client.get(reverse("reports:dial", args=[project.pk, run.number]))
        work()
        query = {"where": TagFamily.MET(Condition.EVERYTHING), "page": 2}
        page = client.get(reverse("reports:records", args=[project.pk, run.number]), query)
        return page.context["page"].paginator.count, len(page.context["lines"])

    audit = start(lead, run)
    assert (listed(lead), listed(scientist)) == ((52, 2), (60, 10))
    closing.abandon_audit(user=lead, audit=audit)
    assert listed(lead) == (60, 10)


def test_the_models_replies_are_hidden_from_the_lead(run, project, lead, client):
    call = run.calls.create(document=run.corpus.documents.first(), purpose="pick", sent={"messages": []})
    client.force_login(lead)
    where = reverse("runs:call", args=[project.pk, run.number, call.pk])
    audit = start(lead, run)
    assert "Audit 1 is blind" in client.get(where, follow=True).text
    closing.abandon_audit(user=lead, audit=audit)
    assert client.get(where).status_code == 200


def test_only_someone_who_cannot_audit_exports_undecided_records(run, project, lead, scientist):
    earlier = export(lead, content=Content.RECORDS)
    audit = start(lead, run)
    with pytest.raises(UserError, match="open and blind"):
        export(lead, content=Content.RECORDS)
    with pytest.raises(UserError, match="open and blind"):
        content(earlier)
    other = Corpus.objects.create(project=project, name="Other")
    assert quotes(export(lead)) == quotes(export(lead, content=Content.RECORDS, corpora=(other.pk,))) == []
    assert len(quotes(export(scientist, content=Content.RECORDS))) == 60
    closing.abandon_audit(user=lead, audit=audit)
    assert len(quotes(earlier)) == 60


def test_a_data_scientists_export_shows_neither_the_sample_nor_its_answers(run, lead, scientist):
    before = lines(export(scientist, content=Content.RECORDS))
    answer_all(lead, start(lead, run), "S:2")
    assert lines(export(scientist, content=Content.RECORDS)) == before


def test_a_lead_is_warned_that_exports_show_first_reviews(run, project, lead, annotator, scientist, client):
    def warned(user):
        client.force_login(user)
        pages = (reverse("exports:new", args=[project.pk]), export(user).get_absolute_url())
        return [("1 by other people waits" in client.get(each).text) for each in pages]

    assignments.set_second_share(user=lead, project=project, share=100)
    decide(lead, run.records.first(), "S:1")
    assert warned(lead) == [False, False]
    decide(annotator, run.records.last(), "S:1")
    assert (warned(lead), warned(scientist)) == ([True, True], [False, False])
    said = [each["decision"] for line in lines(export(scientist)) for each in line["mentions"]]
    assert [(each["stage"], each["confirmed_by"]) for each in said] == [("first", None)] * 2


def test_the_api_gives_a_reviewer_no_drawn_record(run, project, lead, annotator):
    draw = start(lead, run).draws.first()
    api = calling.Caller(annotator, f"/api/v1/projects/{project.pk}")
    assert len(api.every("/records")) == 52
    api.get(f"/records/{draw.record_id}", 404)
    assert draw.segments not in [
        each["spans"] for each in api.get(f"/documents/{draw.document_id}")["mentions"]
    ]
