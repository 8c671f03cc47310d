"""What the pipeline does on purpose is no finding."""

import pytest

from pipeline.config import Mode
from pipeline.measure.findings import Level, findings
from pipeline.measure.splits import Split
from reviewapp.reports.services import split_corpus
from tests.learning.scene import teach
from tests.scripted import Script, quotes


@pytest.mark.parametrize("mode", list(Mode))
def test_a_second_reading_and_a_disputed_denial_pass_the_checks(go, models, corpus, sheet, mode):
    corpus.documents.all().delete()
    corpus.documents.create(key="full", text="No nausea. Woozy, sleepy, itchy.", gold=[])
    models.script = Script(read=lambda call: quotes("nausea", "Woozy", "sleepy", "itchy"))
    run = go(mode=mode)
    assert run.calls.filter(purpose="read").count() == 2
    assert not run.records.get(quote="nausea").shipped
    got = sheet(run)
    levels = {each.subject: each.level for each in (*got.crosscheck, *got.stagecheck)}
    assert findings(got.crosscheck) == []
    assert levels["Stored calls"] is levels["Shipped records"] is Level.PASSED
    assert got.current.outcome.shipped.value == run.records.filter(shipped=True).count()


def test_the_report_is_the_reader_of_a_development_runs_verdicts(go, corpus, lead, sheet):
    split_corpus(user=lead, corpus=corpus, development=98, held_out=1)
    remarks = sheet(go(split=Split.DEVELOPMENT)).stagecheck
    assert {each.level for each in remarks if each.subject.endswith("who reads it")} == {Level.NOTE}


def test_what_the_memory_confirmed_is_no_stale_verdict(go, project, lead, sheet):
    teach(lead, project, "I was [woozy|S:3].", "Still [woozy|S:3].")
    run = go()
    assert run.records.get(quote="woozy").shipped
    assert {each.subject: each.level for each in sheet(run).stagecheck}["Shipped records"] is Level.PASSED
