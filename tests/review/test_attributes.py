"""Attributes in decisions, repeats and second reviews."""

import pytest
from django.test import Client

from pipeline.attribute import TIME, Attribute
from pipeline.documents import Annotation
from pipeline.text.spans import as_segments
from reviewapp.errors import UserError
from reviewapp.projects import attributes
from reviewapp.review import assignments
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.models import DecidedMention
from tests.review import scene


def decide(user, record, repeats=(), **chosen):
    mention = Annotation(as_segments(record.segments), ("S:6",), attributes=tuple(chosen.items()))
    return scene.decide(user, record, to=[mention], repeats=repeats)


def test_a_run_proposes_them_and_each_repeat_keeps_its_own(described, vocabulary, run_over, annotator):
    record = run_over("Her mother has a rash.", "Call if a rash comes.")
    decide(annotator, record("rash"), [record("rash", nth=1)], subject="other", time="past")
    assert [each.attributes for each in DecidedMention.objects.all()] == [
        {"subject": "other", "time": "past"},
        {"subject": "self", "time": "hypothetical"},
    ]


@pytest.mark.parametrize(
    ("second", "disputed"), [({"time": "past"}, False), ({"time": "present"}, True), ({}, False)]
)
def test_two_reviews_disagree_on_an_attribute_that_both_gave(
    project, described, vocabulary, run_over, lead, annotator, second, disputed
):
    assignments.set_second_share(user=lead, project=project, share=100)
    record = run_over("A rash.")("rash")
    decide(annotator, record, time="past")
    decide(lead, record, **second)
    assert bool(live_decisions_of(project, record.document).disputes) is disputed


@pytest.mark.parametrize(
    "bad",
    [
        [Attribute("time", ("now", "then"))],
        [Attribute("denied", ("a", "b"))],
        [Attribute("side", ("left",))],
        [Attribute("side", ("left", "Left"))],
        [Attribute("=cmd", ("a", "b"))],
        [TIME, TIME],
    ],
)
def test_an_attribute_that_could_not_work_is_refused(project, lead, bad):
    with pytest.raises(UserError):
        attributes.set_attributes(user=lead, project=project, attributes=bad)


def test_the_lead_defines_an_attribute_and_its_cue_in_the_page_and_the_run_uses_them(
    project, lead, vocabulary, run_over
):
    (client := Client()).force_login(lead)
    address = f"/projects/{project.pk}/settings/attributes/"
    assert "has no colon" in client.post(address, {"action": "attributes", "own": "severity"}).text
    client.post(
        address, {"action": "attributes", "time": "on", "own": "severity: usual, bad (how bad it is)"}
    )
    cue = {"words": "raging", "side": "before", "gives": "severity: bad"}
    client.post(address, {"action": "add_cue", **cue})
    assert run_over("A raging rash.")("rash").attributes == {"severity": "bad", "time": "present"}
    client.post(address, {"action": "remove_cue", **cue})
    project.refresh_from_db()
    assert (project.cues, project.attributes[1].description) == ((), "how bad it is")
