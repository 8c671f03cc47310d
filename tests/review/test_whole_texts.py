"""Deciding whole texts."""

import pytest
from django.core.files.base import ContentFile

from pipeline.documents import Annotation
from reviewapp.audits import auditing, closing
from reviewapp.corpora.uploads import upload_corpus
from reviewapp.errors import UserError
from reviewapp.review import assignments, progress, undoing
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.models import DecidedMention, Decision
from reviewapp.runs.models import Record
from tests.certificates.scene import start
from tests.review import scene

pytestmark = pytest.mark.usefixtures("survey")


def test_identical_texts_are_decided_and_undone_once_and_are_then_complete(project, run_over, annotator):
    record = run_over("Came late, cost a lot", "came late,  cost a lot", "Fine")("Came late, cost a lot")
    scene.decide(annotator, record, "T:1", "T:2")
    assert [each.codes for each in DecidedMention.objects.all()] == [["T:1", "T:2"]] * 2
    assert (
        progress.held(project),
        project.corpora.get().documents.filter(assignments.is_complete(project)).count(),
    ) == (1, 2)
    undoing.undo(user=annotator, project=project)
    assert progress.held(project) == 3
    assert not Decision.objects.live().exists()


def test_identical_texts_get_their_second_review_together(project, run_over, lead, annotator):
    assignments.set_second_share(user=lead, project=project, share=100)
    record = run_over("So slow", "So slow")
    scene.decide(annotator, record("So slow"), "T:1")
    scene.decide(lead, record("So slow", nth=1), "T:3")
    assert [len(live_decisions_of(project, record("So slow", nth=n).document).disputes) for n in (0, 1)] == [
        1,
        1,
    ]


def test_a_very_long_text_has_a_record_that_can_be_decided(run_over, annotator):
    text = " ".join(f"word{n}" for n in range(3000))
    assert scene.decide(annotator, run_over(text)(text), "T:1").resulting[0].quote == text


@pytest.mark.parametrize("mentions", [[], [Annotation(((0, 2),), ("T:1",))]], ids=["rejected", "cut"])
def test_no_row_can_be_left_out_or_cut(run_over, annotator, mentions):
    with pytest.raises(UserError):
        scene.decide(annotator, run_over("So slow")("So slow"), to=mentions)


def test_an_audits_answer_is_never_copied_and_no_decision_reaches_its_sample(run_over, lead, annotator):
    audit = start(lead, run_over(*["Late delivery again"] * 60)("Late delivery again").run)
    drawn = set(audit.draws.values_list("document", flat=True))
    while draw := auditing.next_draw(user=lead, audit=audit):
        auditing.answer(user=lead, draw=draw, accepted=draw.claim)
    scene.decide(annotator, Record.objects.exclude(document__in=drawn).first(), "T:2")
    assert not Decision.objects.filter(document__in=drawn).exists()
    undoing.undo(user=annotator, project=audit.project)
    closing.close_audit(user=lead, audit=audit)
    assert set(Decision.objects.live().values_list("document", flat=True)) == drawn


def test_a_spreadsheets_coded_rows_are_imported_by_code_or_by_name(project, lead, work):
    table = "id,text,topic,site\n1,So slow,T:1,north\n2,Dear and rude,high price|T:3,south\n3,Hm,,north\n"
    upload = upload_corpus(
        user=lead,
        project=project,
        files=[ContentFile(table.encode(), "a.csv")],
        code_column="topic",
        as_corrections=True,
    )
    work()
    upload.refresh_from_db()
    assert [each.codes for each in DecidedMention.objects.all()] == [["T:1"], ["T:2", "T:3"]]
    assert [each.metadata for each in upload.corpus.documents.order_by("pk")] == [
        {"site": each} for each in ("north", "south", "north")
    ]
    assert upload.completed == 2
