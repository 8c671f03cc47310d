"""Entity types share a project's documents and members, and nothing that is decided or learned."""

import json

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.utils.html import strip_tags

from reviewapp.accounts.models import User
from reviewapp.coding import services as runs
from reviewapp.corpora.uploads import upload_corpus
from reviewapp.dashboard import members
from reviewapp.erasure.services import request_erasure
from reviewapp.errors import UserError
from reviewapp.projects import entity_types, services
from reviewapp.projects.models import Document, Membership, Project, Role
from reviewapp.reports.measuring import measured_now
from reviewapp.review import document_counts
from reviewapp.review.current import current_mentions
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.models import Decision
from reviewapp.runs.models import Run
from tests import builders
from tests.api.calling import Caller
from tests.exports.reading import mark_complete
from tests.review import scene
from tests.task_kinds import DRUGS


def mentions(project, document):
    return [
        (each.quote, each.codes, each.status.value)
        for each in current_mentions(project, [document])[document.pk]
    ]


def test_one_action_runs_every_type_and_each_keeps_its_own_active_run(project, drugs, run_over):
    record = run_over("Aspirin gave me a rash.")
    assert [(run.project, run.number, run.active) for run in Run.objects.order_by("pk")] == [
        (project, 1, True),
        (drugs, 2, True),
    ]
    document = record("rash").document
    assert [quote for quote, *_ in mentions(project, document)] == ["rash"]
    assert [quote for quote, *_ in mentions(drugs, document)] == ["Aspirin"]
    run_over()
    assert list(Run.objects.filter(active=True).order_by("pk").values_list("number", flat=True)) == [3, 4]


def test_no_type_is_run_if_one_cannot_be(project, lead, drugs, corpus):
    corpus.documents.create(key="1", text="A rash.")
    entity_types.add_type(user=lead, project=drugs, type_name="Place", entity="places")
    with pytest.raises(UserError, match=r"Place: .*no vocabulary"):
        runs.start_every_type(user=lead, corpus=corpus, use_models=False)
    assert not Run.objects.exists()


def test_a_decision_or_a_completion_leaves_the_other_type_on_the_same_words_open(
    project, drugs, run_over, annotator
):
    record = run_over("A cold again.")
    scene.decide(annotator, record("cold"), "S:11")
    document = record("cold").document
    mark_complete(annotator, document)
    assert mentions(project, document) == [("cold", ("S:11",), "reviewed")]
    assert mentions(drugs, document) == [("cold", ("D:3",), "held")]
    assert scene.standing(record("cold", drugs)) == "open"
    assert not live_decisions_of(drugs, document).rows


def test_a_type_that_has_not_been_run_counts_its_documents_as_not_coded(project, lead, vocabulary, run_over):
    run_over("A rash.")
    added = entity_types.add_type(
        user=lead, project=project, type_name="Drug", entity="drugs", first_name="Event"
    )
    assert [document_counts.of_project(each).uncoded for each in (project, added)] == [0, 1]


@pytest.mark.parametrize("name", ["", "event", "DeniedDrug", "a\tb", "<b>"])
def test_a_name_that_files_could_not_hold_or_tell_apart_is_refused(project, lead, drugs, name):
    with pytest.raises(UserError):
        entity_types.add_type(user=lead, project=project, type_name=name, entity="things")
    assert project.types.count() == 2


def test_members_and_shared_settings_reach_every_type(project, lead, annotator, drugs):
    newcomer = User.objects.create_user("newcomer")
    members.accept_invitation(
        user=newcomer, token=members.invite(user=lead, project=drugs, role=Role.ANNOTATOR)
    )
    members.change_role(user=lead, membership=drugs.memberships.get(user=newcomer), role=Role.SCIENTIST)
    assert [each.role for each in newcomer.memberships.all()] == [Role.SCIENTIST] * 2
    members.remove_member(user=lead, membership=project.memberships.get(user=annotator))
    assert not Membership.objects.filter(user=annotator).exists()
    services.describe_task(user=lead, project=drugs, name="Safety", entity="drugs", guidelines="")
    assert list(project.types.values_list("name", "entity")) == [
        ("Safety", project.entity),
        ("Safety", "drugs"),
    ]


def test_the_project_is_listed_once_and_its_pages_lead_to_the_same_page_of_each_type(project, lead, drugs):
    (client := Client()).force_login(lead)
    assert client.get("/").text.count("project-row") == 1
    assert (
        f'href="/projects/{drugs.pk}/review/records/"'
        in client.get(f"/projects/{project.pk}/review/records/").text
    )


def test_a_vocabulary_upload_says_what_it_replaces(project, lead, vocabulary):
    (client := Client()).force_login(lead)
    file = ContentFile(b"code,name\nD:1,Aspirin\n", "drugs.csv")
    page = client.post(f"/projects/{project.pk}/vocabulary/upload/", {"file": file}, follow=True)
    assert "It replaces Symptoms 1" in strip_tags(page.text)


PUBTATOR = (
    "7|t|Aspirin gave a rash.\n7\t0\t7\tAspirin\tdrug\tD:1\n"
    "7\t15\t19\trash\tEvent\tS:6\n7\t8\t12\tgave\tVerb\t-\n"
)


def send(lead, project, work, content=PUBTATOR, **details):
    upload = upload_corpus(
        user=lead, project=project, files=[ContentFile(content.encode(), "a.pubtator")], **details
    )
    work()
    upload.refresh_from_db()
    assert not upload.error
    return upload


def test_imported_corrections_go_to_the_type_of_their_label(project, lead, drugs, work):
    upload = send(lead, project, work, as_corrections=True)
    document = Document.objects.get()
    assert mentions(project, document) == [("rash", ("S:6",), "reviewed")]
    assert mentions(drugs, document) == [("Aspirin", ("D:1",), "reviewed")]
    assert "Verb" in upload.report.notes[0]


def test_a_file_that_never_marks_a_type_does_not_complete_its_text(project, lead, drugs, work):
    send(lead, project, work, "7|t|Aspirin gave a rash.\n7\t15\t19\trash\tEvent\tS:6\n", as_corrections=True)
    document = Document.objects.get()
    assert [bool(live_decisions_of(each, document).complete) for each in (project, drugs)] == [True, False]


def test_each_type_is_scored_on_its_own_gold(project, lead, drugs, work):
    started = runs.start_every_type(user=lead, corpus=send(lead, project, work).corpus, use_models=False)
    work()
    for run in started:
        assert list(measured_now(Run.objects.get(pk=run.pk)).tallies.values()) == [[1, 1, 1]]


def test_deleting_a_type_keeps_the_documents_and_deleting_the_project_takes_every_type(
    project, lead, drugs, run_over, work
):
    record = run_over("Aspirin gave me a rash.")
    scene.decide(lead, record("rash"), "S:6")
    scene.decide(lead, record("Aspirin", drugs), "D:1")
    entity_types.add_type(user=lead, project=project, type_name="Place", entity="places")
    request_erasure(user=lead, target=drugs)
    work()
    assert [each.type_name for each in project.types] == ["Event", "Place"]
    assert (Document.objects.count(), Decision.objects.get().project) == (1, project)
    request_erasure(user=lead, target=project)
    work()
    assert not Project.objects.exists()


def test_deleting_a_document_takes_the_decisions_of_every_type(lead, drugs, run_over, work):
    record = run_over("Aspirin gave me a rash.")("Aspirin", drugs)
    scene.decide(lead, record, "D:1")
    request_erasure(user=lead, target=record.document)
    work()
    assert not Decision.objects.exists()


def test_the_api_adds_runs_and_changes_types(project, lead, vocabulary, corpus, work):
    api = Caller(lead, f"/api/v1/projects/{project.pk}")
    api.send("patch", "", 200, attributes=[{"name": "time"}, {"name": "route", "choices": ["oral", "skin"]}])
    added = api.post("/types", 201, label="Drug", entity="medicines", first_label="Event")
    assert [each["label"] for each in api.get("/types")] == ["Event", "Drug"]
    builders.vocabulary(Project.objects.get(pk=added["id"]), DRUGS)
    builders.document(corpus, "A history of cold.")
    assert [run["project"] for run in api.post("/types/runs", 202, corpus=corpus.pk)] == [
        project.pk,
        added["id"],
    ]
    work()
    [record] = api.every("/records")
    assert (record["label"], record["attributes"]) == ("Event", {"route": "oral", "time": "past"})
    refusal = api.post(
        "/decisions", 422, record=record["id"], mentions=[{"codes": [], "attributes": {"time": "soon"}}]
    )
    assert "no choice of time" in json.dumps(refusal)
    mention = {"codes": ["D:3"], "attributes": {"route": "skin"}}
    was, now = api.post("/decisions", 201, record=record["id"], label="drug", mentions=[mention])["decisions"]
    assert (was["label"], was["mentions"], now["label"]) == ("Event", [], "Drug")
    assert now["mentions"][0]["attributes"] == {"route": "skin", "time": "past"}
