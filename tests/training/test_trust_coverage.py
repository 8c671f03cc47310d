"""Which runs a trust model may call calibrated, now that runs differ in the reader of similar phrases."""

from dataclasses import replace

import pytest
from django.core.files.base import ContentFile

from pipeline.config import Config
from pipeline.learner.learner import DecodingOptions, Learner
from pipeline.learning.trust import TrustModel
from reviewapp.coding import rereading
from reviewapp.learning import calibrations
from reviewapp.runs.trust import TRUST_MODEL
from tests import builders
from tests.learning.conftest import StoredTagger
from tests.learning.scene import documents, teach, weather

pytestmark = pytest.mark.usefixtures("vocabulary")

TODAY = Config("symptoms", similar_phrases=True, built_in_evidence=True)
# As release 0.1.0 stored it.
EARLIER_FIT = TRUST_MODEL.dump_python(TrustModel({}, 0.0, ((False, False), (False, True))), mode="json")


def test_a_model_that_never_met_similar_phrases_covers_only_runs_without_them(project):
    assert calibrations.covers(project, EARLIER_FIT, replace(TODAY, similar_phrases=False))
    assert not calibrations.covers(project, EARLIER_FIT, TODAY)


@pytest.mark.parametrize("proposes", [True, False])
def test_it_still_covers_a_run_whose_tagger_takes_that_readers_place(project, lead, proposes):
    file = ContentFile(b"")
    Learner(StoredTagger({}), decoding=DecodingOptions(proposes=proposes)).save(file.file)
    file.size = file.file.tell()
    project.learners.create(number=1, requested_by=lead).weights.save("learner", file)
    assert calibrations.covers(project, EARLIER_FIT, replace(TODAY, learner=1)) is proposes


def test_a_new_fit_covers_similar_phrases_but_never_given_mentions(project, lead, work):
    teach(lead, project, *weather())
    calibrations.request_fit(user=lead, project=project)
    work()
    assert calibrations.for_run(project, TODAY)["calibrated"]
    assert not calibrations.for_run(project, replace(TODAY, given=True))["calibrated"]
    assert not calibrations.for_run(project, replace(TODAY, built_in_evidence=False))["calibrated"]


def test_a_reread_of_an_earlier_run_keeps_its_readers_and_so_its_trust_model(project, lead, corpus, run_now):
    project.calibrations.create(requested_by=lead, state="done", trust_model=EARLIER_FIT)
    [document] = documents(corpus, "A rash.")
    again = rereading.reread(user=lead, run=builders.run(corpus, lead, {document: []}))
    assert (again.config.similar_phrases, again.calibrated) == (False, True)
    rereading.withdraw(lead, corpus.runs.get(active=True))
    new = run_now()
    assert (new.config.similar_phrases, new.calibrated) == (True, False)
