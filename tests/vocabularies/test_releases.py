import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from reviewapp.errors import UserError
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.models import Vocabulary, VocabularyUpload

OBO = """format-version: 1.2
data-version: 2026-01

[Term]
id: S:1
name: Pain
synonym: "Ache" EXACT []

[Term]
id: S:2
name: Myalgia
def: "Pain in a {muscle}, \\"deep\\"." []
alt_id: S:22
is_a: S:1

[Term]
id: S:3
name: Vapours
is_obsolete: true
replaced_by: S:1
"""


@pytest.fixture
def upload(client, project, lead, work, letters):
    client.force_login(lead)

    def send(filename, content, **fields):
        file = ContentFile(content.encode(), filename)
        sent = client.post(reverse("vocabularies:upload", args=[project.pk]), {"file": file, **fields})
        client.post(sent.url, {"start": "1"})
        work()
        return VocabularyUpload.objects.latest("pk")

    return send


def page(client, project, name="current", *more, **query):
    return client.get(reverse(f"vocabularies:{name}", args=[project.pk, *more]), query).text


def test_an_upload_becomes_the_current_release_and_is_embedded(client, upload, project):
    job = upload("symptoms.obo", OBO, credit="Made for this test")
    vocabulary = Vocabulary.current_in(project)
    assert (str(vocabulary), vocabulary.concept_count, vocabulary.name_count) == ("symptoms 2026-01", 3, 4)
    myalgia = vocabulary.concepts.get(code="S:2")
    assert (myalgia.parents, myalgia.alt_codes) == (["S:1"], ["S:22"])
    assert myalgia.definition == 'Pain in a {muscle}, "deep".'
    assert "ready for runs" in client.get(job.get_absolute_url()).text
    assert "Made for this test" in page(client, project)


def test_concepts_can_be_browsed_and_searched(client, upload, project, outsider):
    concepts = {each.name: each.pk for each in upload("symptoms.obo", OBO).vocabulary.concepts.all()}
    assert [name for name in concepts if name in page(client, project)] == ["Pain"]
    assert "Myalgia" in page(client, project, q="S:22")
    assert "Myalgia" in page(client, project, "concept", concepts["Pain"])
    assert "Replaced by" in page(client, project, "concept", concepts["Vapours"])
    client.force_login(outsider)
    assert "no such page" in page(client, outsider.memberships.get().project, "concept", concepts["Pain"])


def test_the_same_file_makes_no_second_release(upload):
    assert upload("symptoms.obo", OBO).vocabulary == upload("copy.obo", OBO).vocabulary


def test_a_lead_can_go_back_from_a_release_that_lost_a_branch(client, upload, project):
    first = upload("symptoms.obo", OBO).vocabulary
    client.post(reverse("projects:branches", args=[project.pk]), {"allow": "S:1"})
    second = upload("next.csv", "code,name\nT:1,Cough\n").vocabulary
    assert Vocabulary.current_in(project) == second
    assert "no concept for the allowed branch S:1" in client.get(project.get_absolute_url()).text
    client.post(reverse("vocabularies:use", args=[project.pk, first.pk]))
    assert Vocabulary.current_in(project) == first


def test_a_failed_import_leaves_the_current_release(client, upload, project):
    first = upload("symptoms.obo", OBO).vocabulary
    failed = upload("next.csv", "colour,size\nred,1\n")
    assert "colour" in client.get(failed.get_absolute_url()).text
    assert list(project.vocabularies.all()) == [first] == [Vocabulary.current_in(project)]


def test_a_failed_embedding_shows_its_cause_and_can_be_retried(client, upload, project, work, monkeypatch):
    def missing(name):
        raise UserError("The encoder could not be loaded.")

    with monkeypatch.context() as broken:
        broken.setattr(loading, "encoder", missing)
        vocabulary = upload("symptoms.obo", OBO).vocabulary
    assert "The encoder could not be loaded." in page(client, project)
    client.post(reverse("vocabularies:retry", args=[project.pk, vocabulary.pk]))
    assert "Waiting for a worker" in page(client, project, "embedding", vocabulary.pk)
    work()
    assert vocabulary.vectors.ready


def test_only_an_administrator_changes_the_encoder(client, upload, project, lead, work):
    vocabulary = upload("symptoms.obo", OBO).vocabulary
    address = reverse("vocabularies:encoder", args=[project.pk, vocabulary.pk])
    assert client.post(address, {"encoder": "other"}).status_code == 403
    lead.is_superuser = True
    lead.save()
    client.post(address, {"encoder": "other"})
    work()
    vectors = Vocabulary.current_in(project).vectors
    assert (vectors.encoder, vectors.ready, vocabulary.vector_sets.count()) == ("other", True, 2)
