import pytest
from django.urls import reverse

from benchmarks.journey.gold_reviewer import GoldReviewer
from reviewapp import tasks
from reviewapp.certificates.statement import statement_of
from reviewapp.errors import UserError
from reviewapp.guide import commands, estimates, held_chart
from reviewapp.guide.goals import goal_of
from reviewapp.guide.lead import next_step, route
from reviewapp.guide.steps import Command, Stage
from reviewapp.projects.models import Project
from reviewapp.review import assignments, repeats
from reviewapp.runs.models import Handover, Record
from reviewapp.training import versions
from tests import builders
from tests.certificates import scene as audits
from tests.guide import scene
from tests.review import scene as reviews


@pytest.fixture
def reviewer(seat, corpus, run_now, trainer, aiming):
    """The posts are coded, and nothing is read yet."""
    gold, trainer.finds = scene.fill(corpus, 100), list(scene.CODES)
    run_now()
    aiming()
    return GoldReviewer(seat, gold)


def read(reviewer, most=None):
    scene.press(reviewer.member)
    for document in assignments.to_read(reviewer.member.project).order_by("pk")[:most]:
        reviewer.read(document)


def test_reading_comes_first_and_shows_how_far_it_is(seat, reviewer, project):
    read(reviewer, most=4)
    scene.press(seat)
    step = next_step(seat)
    assert (step.title, step.progress) == ("Read 16 more documents", (4, 20))
    assert [each.name for each in route(seat, step) if not each.done][:2] == [
        "Read 4 of 20 documents",
        "Train",
    ]
    assert project.runs.get().drawn_documents.count() == 20
    tasks.follow_goals()
    assert not project.learners.exists()


def test_learning_starts_by_itself_once_and_an_audit_never_does(seat, reviewer, project, work):
    read(reviewer)
    for _ in range(4):
        tasks.follow_goals()
        work()
    assert (project.learners.count(), project.calibrations.count(), project.runs.count()) == (1, 1, 2)
    assert next_step(seat).button.command is Command.DRAW
    assert not project.audits.exists()


def test_a_project_with_no_stated_goal_learns_only_on_request(seat, reviewer, project):
    goal_of(project).delete()
    assert (goal_of(project).precision, goal_of(project).automatic) == (0.9, False)
    for document in project.corpora.get().documents.order_by("pk")[:20]:
        reviewer.read(document)
    tasks.follow_goals()
    assert not project.learners.exists()


def test_a_failed_training_is_not_tried_for_ever(seat, reviewer, project, work):
    read(reviewer)
    tasks.follow_goals()
    project.learners.update(state="failed", error="Out of memory.")
    for _ in range(3):
        tasks.follow_goals()
        work()
    assert project.learners.count() == 1
    assert next_step(seat).stage is Stage.AUDIT


def test_no_audit_is_advised_that_is_unlikely_to_pass(seat, reviewer, project, lead):
    run = project.runs.get()
    project.runs.update(calibrated=True)
    run.records.update(trust=0.6)
    step = next_step(seat)
    assert step.title == "Review the doubtful records first"
    assert "chance of passing" in step.why


def test_a_button_on_an_outdated_page_does_nothing(seat, reviewer, project):
    with pytest.raises(UserError, match="moved on"):
        commands.perform(lead=seat, command=Command.DRAW, subject=project.runs.get().pk)
    assert not project.audits.exists()


@pytest.mark.parametrize("certified", ["before training", "before the hand-over"])
def test_no_automatic_reread_takes_over_a_certified_corpus(project, lead, corpus, reviewer, work, certified):
    read(reviewer)
    run = project.runs.get()
    run.records.update(trust=0.5)
    version = versions.request_training(user=lead, project=project, on_everything=True, automatic=True)
    reviewer.audit(audit := audits.start(lead, run, most_audits=40))
    if certified == "before the hand-over":
        work()
    audit.draws.update(right=True)
    audits.closing.close_audit(user=lead, audit=audit)
    work()
    version.refresh_from_db()
    assert version.in_use
    assert project.runs.get(active=True) == run
    refusals = [each.error for each in Handover.objects.all()]
    assert ["certified meanwhile" in each for each in refusals] == [True] * (certified != "before training")


def test_a_decision_on_a_held_record_is_not_offered_to_certified_repeats(seat, corpus, lead, vocabulary):
    run = audits.sixty_records(corpus, lead)
    run.records.filter(pk__in=run.records.order_by("pk").values("pk")[:3]).update(conditions=[])
    audits.audited(lead, run, "S:1")
    held, *others = run.records.filter(standing=Record.Standing.OPEN, shipped=False).order_by("pk")
    assert list(repeats.of(seat, held, second_review=False)) == others
    assert repeats.offered(seat, held, second_review=False).result.count == 2
    certified = run.records.filter(standing=Record.Standing.OPEN, shipped=True).first()
    assert repeats.of(seat, certified, second_review=False).count() == statement_of(run).records + 2


def test_the_route_ticks_no_stage_that_was_skipped(seat, corpus, lead, vocabulary):
    audits.start(lead, audits.sixty_records(corpus, lead))
    assert [each.name for each in route(seat, next_step(seat)) if each.done] == ["Upload", "Code"]


def test_one_press_codes_every_type_and_a_step_for_one_type_names_it(seat, drugs, corpus, project, work):
    builders.document(corpus, "Aspirin for a headache.")
    seat.refresh_from_db()
    assert next_step(seat).title == "Code 1 document of Posts"
    scene.press(seat)
    assert (project.runs.count(), drugs.runs.count()) == (1, 1)
    work()
    for each in (project, drugs):
        assert next_step(each.memberships.get(user=seat.user)).title.startswith(f"{each.type_name}: Review 1")


def test_a_failed_document_is_offered_for_one_retry(seat, corpus, lead, vocabulary, work):
    run = reviews.run(corpus, lead, "So [foggy].")[0].run
    run.work.update(state="failed")
    assert next_step(seat).button.command is Command.RETRY
    run.work.update(retries=1)
    assert next_step(seat).stage is Stage.REVIEW


def test_the_chart_follows_the_held_records_across_decisions(project, corpus, lead, vocabulary, client):
    records = reviews.run(corpus, lead, "[a] [b] [c] [d]")
    held_chart.note_everywhere()
    assert held_chart.chart_of(project) is None
    reviews.decide(lead, records[0], "S:1")
    held_chart.note_everywhere()
    reviews.decide(lead, records[1], "S:1")
    assert held_chart.chart_of(project).line == "0.0,0.0 300.0,30.0 600.0,60.0"


def test_a_project_made_on_the_page_has_its_goal_and_learns_by_itself(client, lead):
    client.force_login(lead)
    client.post(reverse("projects:new"), {"name": "Towns", "entity": "towns", "precision": "0.95"})
    project = Project.objects.get(name="Towns")
    assert (goal_of(project).precision, goal_of(project).automatic) == (0.95, True)
    client.post(reverse("guide:goal", args=[project.pk]), {"precision": "everything"})
    assert (goal_of(project).precision, goal_of(project).automatic) == (None, False)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (5, "a minute"),
        (130, "3 minutes"),
        (1400, "25 minutes"),
        (3500, "an hour"),
        (5500, "1.5 hours"),
        (40_000, "11 hours"),
    ],
)
def test_durations_are_rounded(seconds, words):
    assert estimates.in_words(seconds) == f"about {words}"


@pytest.mark.parametrize(("length", "words"), [(60, "a minute"), (1500, "6 minutes")])
def test_the_time_of_coding_goes_by_the_length_of_the_texts(corpus, length, words):
    builders.document(corpus, "x" * length)
    assert estimates.in_words(estimates.first_pass(corpus, 2000)) == f"about {words}"
