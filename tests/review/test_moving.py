import re
from dataclasses import replace
from uuid import uuid4

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.urls import reverse

from pipeline.documents import Annotation
from pipeline.vocabulary import Concept
from reviewapp.errors import UserError
from reviewapp.review import retired, undoing
from reviewapp.review.models import Decision, Policy
from reviewapp.vocabularies import loading, succession
from tests import builders
from tests.fakes import SYMPTOMS, LetterEncoder
from tests.review import scene

CHANGES = {
    "S:1": {"active": False, "successors": ("S:3",)},
    "S:3": {"active": False, "successors": ("S:1", "S:2", "S:404")},
    "S:6": {"active": False},
    "S:8": {"parents": ("S:0",), "name": "Sore muscles", "alt_codes": ("S:9",)},
}
NEXT = (
    *(replace(each, **CHANGES.get(each.code, {})) for each in SYMPTOMS if each.code not in ("S:9", "S:10")),
    Concept("S:20", "Cough"),
)


def move(project, concepts=NEXT):
    project.vocabularies.update(current=False)
    return builders.vocabulary(project, concepts)


def vectors(vocabulary):
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT code, name, matched, embedding::text, lineage FROM {vocabulary.vectors.table}"
        )
        return sorted((*row[:4], sorted(row[4])) for row in cursor.fetchall())


def test_only_new_names_are_embedded_and_the_result_is_the_same(project, vocabulary, outsider, monkeypatch):
    afresh, asked = builders.vocabulary(outsider.memberships.get().project, NEXT), []

    class Listening(LetterEncoder):
        def encode(self, texts):
            asked.extend(texts)
            return super().encode(texts)

    monkeypatch.setattr(loading, "encoder", lambda name: Listening())
    moved = move(project)

    assert sorted(asked) == ["Cough", "Sore muscles"]
    assert vectors(moved) == vectors(afresh)
    assert (moved.vectors.reused, afresh.vectors.reused) == (moved.vectors.total - 2, 0)


def test_another_encoders_vectors_are_not_reused(project, vocabulary):
    vocabulary.vector_sets.update(encoder="another")

    assert move(project).vectors.reused == 0


def test_successors_are_followed_to_current_concepts(project, vocabulary):
    move(project)

    fates = succession.fates(project, ["S:1", "S:6", "S:9", "S:10"])

    assert [(fate.name, fate.gone, [each.code for each in fate.successors]) for fate in fates] == [
        ("Drowsiness", False, ["S:2"]),
        ("Skin rash", False, []),
        ("Arthralgia", True, ["S:8"]),
        ("Chest pain", True, []),
    ]


@pytest.fixture
def records(vocabulary, corpus, lead):
    return scene.run(corpus, lead, "💊 So [sleepy], not [dozy].", "A [rash], [nausea] and [weary].")


def test_the_lead_is_led_from_the_vocabulary_to_a_correction(client, project, records, lead, annotator):
    sleepy, dozy, rash, nausea, weary = records
    scene.decide(annotator, sleepy, "S:1")
    scene.decide(annotator, dozy, to=[Annotation(((17, 21),), ("S:6", "S:1"), denied=True)])
    scene.decide(annotator, rash, "S:6")
    scene.decide(annotator, nausea, "S:5", seen=scene.decide(annotator, nausea, "S:10").pk)
    undoing.undo(user=annotator, project=project, of=scene.decide(annotator, weary, "S:9").token)
    move(project)
    client.force_login(lead)
    membership, notice = lead.memberships.get(), reverse("vocabularies:retired_notice", args=[project.pk])

    assert retired.counts(membership) == {"S:1": 2, "S:6": 2}
    assert notice in client.get(reverse("vocabularies:current", args=[project.pk])).text
    assert "Decisions or records use 2 codes" in client.get(notice).text
    listing = client.get(reverse("vocabularies:retired", args=[project.pk])).text
    address = re.search(r'href="([^"]+code=S%3A1)"', listing)[1]
    page = client.get(address).text
    assert "💊 So <mark>sleepy</mark>, not dozy." in page
    assert f"/documents/{sleepy.document_id}/?place=5-11" in page

    sent = {
        "mention": re.findall(r'name="mention" value="(\d+)"', page),
        "successor": "S:2",
        "token": uuid4(),
    }
    assert "Changed 2 mentions" in client.post(address, sent, follow=True).text
    assert scene.current(sleepy.document) == [
        ("sleepy", ("S:2",), "reviewed"),
        ("dozy", ("S:6", "S:2"), "reviewed"),
    ]
    newest = Decision.objects.latest("pk")
    assert (newest.way, newest.user, newest.mentions.get().denied) == ("bulk", lead, True)
    assert retired.counts(membership) == {"S:6": 2}

    undoing.undo(user=lead, project=project)
    assert retired.counts(membership) == {"S:1": 2, "S:6": 2}


def test_blind_and_disputed_reviews_are_not_listed_and_a_pair_counts_once(
    project, records, lead, annotator, teammate
):
    Policy.objects.create(project=project, second_share=100)
    for record, codes in zip(records, (["S:1"], ["S:6", "S:9"], ["S:10", "S:10"]), strict=False):
        for user, code in zip((annotator, teammate), codes, strict=False):
            scene.decide(user, record, code)
    move(project)
    membership = lead.memberships.get()

    assert retired.counts(membership) == {"S:10": 1}
    chosen = [retired.mentions(membership, ["S:10"]).get().pk]
    with pytest.raises(UserError, match="S:6 is not a current concept"):
        retired.recode(lead=membership, code="S:10", successor="S:6", chosen=chosen)
    with pytest.raises(PermissionDenied):
        retired.recode(lead=annotator.memberships.get(), code="S:10", successor="S:7", chosen=chosen)
    assert len(retired.recode(lead=membership, code="S:10", successor="S:7", chosen=chosen)) == 1
    assert retired.recode(lead=membership, code="S:10", successor="S:2", chosen=chosen) == []
    assert scene.current(records[2].document)[0] == ("rash", ("S:7",), "reviewed")


def test_with_nothing_retired_there_is_no_notice(client, project, records, lead):
    scene.decide(lead, records[0], "S:1")
    client.force_login(lead)

    assert not client.get(reverse("vocabularies:retired_notice", args=[project.pk])).text.strip()
    asked = client.get(
        reverse("vocabularies:retired_code", args=[project.pk]), {"code": "S:1\0"}, follow=True
    )
    assert "Nothing to correct" in asked.text
