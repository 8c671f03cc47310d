import json
from dataclasses import replace

import pytest

from reviewapp.certificates import closing
from reviewapp.exports.records import run_lines
from reviewapp.learning import calibrations
from reviewapp.learning.worth import worth_reading
from reviewapp.review import queues
from reviewapp.review.queues import Order, Queue
from reviewapp.review.wordings import sayings
from reviewapp.runs import rereading
from tests.certificates import scene as audits
from tests.learning.scene import documents, teach, weather
from tests.review.scene import decide

pytestmark = pytest.mark.usefixtures("vocabulary")


@pytest.fixture
def calibrate(project, lead, work):
    def fit():
        job = calibrations.request_fit(user=lead, project=project)
        work()
        job.refresh_from_db()
        assert not job.error
        return job

    return fit


def exported(run):
    return {each["quote"]: each["trust"] for line in run_lines(run) for each in json.loads(line)["mentions"]}


def test_complete_documents_calibrate_the_run_in_review_and_later_ones(
    project, lead, corpus, run_now, calibrate
):
    teach(lead, project, *weather())
    documents(corpus, "A rash on a cold day.")
    before = run_now()
    assert exported(before) == {"rash": None, "cold": None}
    assert calibrate().outcomes == 80
    before.refresh_from_db()
    for run in (before, run_now()):
        assert run.calibrated
        assert exported(run)["cold"] < 0.2 < 0.8 < exported(run)["rash"]


def test_decisions_outside_complete_text_calibrate_nothing(project, lead, corpus, run_now, calibrate):
    teach(lead, project, *weather(), complete=False)
    documents(corpus, "A rash.")
    assert (calibrate().outcomes, run_now().calibrated) == (0, False)


def test_a_fit_without_a_learner_does_not_vouch_for_a_run_with_one(project, lead, corpus, run_now, calibrate):
    teach(lead, project, *weather())
    documents(corpus, "A rash.")
    calibrate()
    assert not calibrations.for_run(project, replace(run_now().config, learner=1))["calibrated"]


def test_trust_orders_the_queue_and_the_documents_to_read(project, lead, corpus, run_now, calibrate):
    teach(lead, project, *weather())
    sure, doubtful = documents(corpus, "Real nausea.", "A cold day.")
    run = run_now()
    calibrate()
    member = project.memberships.get(user=lead)
    for order, first in ((Order.LEAST_TRUSTED, doubtful), (Order.MOST_TRUSTED, sure)):
        assert queues.records(member, Queue(order=order)).first().document == first
    assert [each.pk for each in worth_reading(project, 5)] == [doubtful.pk, sure.pk]
    decide(lead, run.records.get(document=doubtful), to=[])
    assert [each.pk for each in worth_reading(project, 5)] == [sure.pk]


def test_an_audit_teaches_nothing_and_holds_up_a_reread_until_it_is_closed(project, lead, corpus, calibrate):
    run = audits.sixty_records(corpus, lead)
    audits.answer_all(lead, audit := audits.start(lead, run), "S:1")
    again = rereading.reread(user=lead, run=run)
    assert (calibrate().outcomes, sayings(project)) == (0, [])
    assert corpus.runs.get(active=True) == run
    closing.close_audit(user=lead, audit=audit)
    assert calibrate().outcomes == len(sayings(project)) > 0
    assert corpus.runs.get(active=True) == again
