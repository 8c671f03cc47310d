"""One text is one piece of evidence, in however many corpora it stands."""

import numpy as np
import pytest

from reviewapp.audits import closing
from reviewapp.learning import calibrations
from reviewapp.learning.memory_overview import remembered
from reviewapp.review import assignments
from tests.certificates.scene import answer_all, start
from tests.learning.scene import answers, documents
from tests.review import scene
from tests.review.scene import decide

pytestmark = pytest.mark.usefixtures("vocabulary")


@pytest.fixture
def twice(project, lead):
    """The records of one marked text, in each of two corpora."""
    return lambda text: [scene.run(project.corpora.create(name=name), lead, text)[0] for name in "AB"]


@pytest.mark.parametrize("share", [0, 100])
def test_copies_of_a_text_do_not_settle_a_wording(project, lead, annotator, corpus, twice, run_now, share):
    assignments.set_second_share(user=lead, project=project, share=share)
    for record in twice("I was [woozy]."):
        for user in (lead, annotator) if share else (lead,):
            decide(user, record, "S:2")
    documents(corpus, "So woozy now.")

    assert answers(run_now())["So woozy now."] == [("woozy", "S:2", False)]
    assert [(each.effect, each.documents) for each in remembered(project)] == [("tentative", 1)]


def test_copies_of_a_text_do_not_suppress_a_wording(lead, corpus, twice, run_now):
    for record in twice("A [cold] day."):
        decide(lead, record, to=[])
    documents(corpus, "Cold feet.")

    assert answers(run_now())["Cold feet."]


def test_copies_that_were_decided_differently_still_conflict(project, lead, twice):
    for record, code in zip(twice("I was [woozy]."), ("S:1", "S:2"), strict=True):
        decide(lead, record, code)

    assert [each.effect for each in remembered(project)] == ["question"]


def test_a_place_that_was_audited_in_two_copies_counts_once_towards_trust(
    project, lead, twice, work, monkeypatch
):
    # With one seed, the two audits draw some of the same places.
    monkeypatch.setattr(np.random, "default_rng", lambda *_: np.random.Generator(np.random.PCG64(0)))
    for record in twice("So [foggy] now. " * 60):
        record.run.records.update(trust=0.5)
        answer_all(lead, audit := start(lead, record.run, most_audits=20), "S:1")
        closing.close_audit(user=lead, audit=audit)
    drawn = [draw.claim.segments for audit in project.audits.all() for draw in audit.draws.all()]
    calibrations.request_fit(user=lead, project=project)
    work()

    assert calibrations.current(project).outcomes == len(set(drawn)) < len(drawn)
