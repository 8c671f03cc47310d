"""Changing a mention's type, and completing text for several types."""

from uuid import uuid4

import pytest

from pipeline.documents import Annotation
from reviewapp.errors import UserError
from reviewapp.review import across_types, completing, undoing
from reviewapp.review.deciding import Subject
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.marks import marks
from reviewapp.review.models import Decision
from tests.projects.test_entity_types import mentions


def retype(user, record, to, code, **options):
    subject = Subject.of(record)
    moved = [Annotation(subject.segments, (code,))]
    return across_types.change_type(
        user=user, project=record.run.project, subject=subject, to=to, mentions=moved, **options
    )


@pytest.mark.parametrize("undone_in", [0, 1], ids=["the old type", "the new type"])
def test_a_change_of_type_is_one_action_that_either_type_undoes(
    project, drugs, run_over, annotator, undone_in
):
    record, token = run_over("A rash.")("rash"), uuid4()
    assert retype(annotator, record, drugs, "D:1", token=token) == retype(
        annotator, record, drugs, "D:1", token=token
    )
    assert mentions(project, record.document) == []
    assert mentions(drugs, record.document) == [("rash", ("D:1",), "reviewed")]
    undoing.undo(user=annotator, project=(project, drugs)[undone_in])
    assert mentions(project, record.document) == [("rash", ("S:6",), "held")]
    assert mentions(drugs, record.document) == []


def test_a_change_of_type_that_is_refused_writes_nothing(drugs, run_over, annotator):
    with pytest.raises(UserError, match="not a current concept"):
        retype(annotator, run_over("A rash.")("rash"), drugs, "S:6")
    assert not Decision.objects.exists()


def test_a_mention_added_to_another_type_shares_the_span_and_is_undone_from_here(
    project, drugs, run_over, annotator
):
    document, token = run_over("A rash.")("rash").document, uuid4()
    added = [Annotation(((2, 6),), ("D:1",))]
    across_types.change_type(
        user=annotator, project=project, subject=Subject(document.pk), to=drugs, mentions=added, token=token
    )
    assert [len(mentions(each, document)) for each in (project, drugs)] == [1, 1]
    undoing.undo(user=annotator, project=project, of=token)
    assert mentions(drugs, document) == []


def test_text_is_completed_for_all_the_types_asked_for_or_for_none(project, drugs, run_over, annotator):
    document = run_over("Aspirin gave me a rash.")("rash").document
    whole, types = (0, len(document.text)), (project, drugs)
    seen = {
        each.pk: completing.fingerprint(marks(each, document, live_decisions_of(each, document), whole))
        for each in types
    }
    asked = {"user": annotator, "project": project, "document_id": document.pk, "stretch": whole}
    with pytest.raises(UserError, match="Drug: The mentions in this text have changed"):
        across_types.complete(**asked, seen=seen | {drugs.pk: "stale"}, token=uuid4())
    assert not Decision.objects.exists()
    across_types.complete(**asked, seen=seen, token=uuid4())
    assert [live_decisions_of(each, document).complete for each in types] == [(whole,)] * 2
    undoing.undo(user=annotator, project=project)
    assert [live_decisions_of(each, document).rows for each in types] == [()] * 2
