import html
import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from pipeline.judges.protocol import Judge
from pipeline.judges.registry import JUDGES
from pipeline.layers.refusal import Rule
from pipeline.learning.trust_features import from_a_model
from pipeline.readers.registry import READERS
from pipeline.records import MenuLine
from pipeline.retrievers.protocol import Retriever
from pipeline.retrievers.registry import RETRIEVERS
from pipeline.verdicts import Judgement, JudgeOutcome
from pipeline.voters.registry import VOTERS
from reviewapp.coding import services, shipping
from reviewapp.exports.options import Content
from reviewapp.reports import measuring
from reviewapp.runs import record_storage
from tests.components import toy_reader, toy_voter
from tests.desk.drivers import Caller
from tests.exports.reading import export, lines

DOUBTER = Judge("doubter", "Doubter", lambda context, record: Judgement(JudgeOutcome.NOT_A_MENTION))
CHILLS = Retriever(
    "chills", lambda _, texts: [(MenuLine("S:12", "Chills", "Cold", 0.0),) for _ in texts], True
)


@pytest.fixture
def run(corpus, vocabulary, lead, work):
    """A run with no language model, and a line added to each list."""
    added = [(READERS, toy_reader.READER), (VOTERS, toy_voter.VOTER), (JUDGES, DOUBTER), (RETRIEVERS, CHILLS)]
    for components, component in added:
        components.insert(0 if components is JUDGES else len(components), component)
    corpus.documents.create(key="a", text="So *achy* today.", gold=[{"spans": [[4, 8]], "codes": ["S:7"]}])
    started = services.start_run(user=lead, corpus=corpus, use_models=False)
    work()
    started.refresh_from_db()
    yield started
    for components, component in added:
        components.remove(component)


def test_the_desk_says_what_each_added_component_gave(run, annotator):
    desk = Caller(run.project, annotator).show()
    assert desk.quote == "achy"
    assert "The asterisks around it" in desk.words
    assert re.search(r"\d for Pain \([a-z, ]*shortest name\)", desk.words)
    assert "Doubts these words (doubter)" in desk.words
    [record] = record_storage.load(list(run.records.all()))
    assert "S:12" in [line.code for line in record.menu]
    assert not from_a_model(record)


@pytest.mark.parametrize(("section", "label"), [("funnel", "Asterisks"), ("ledger", "Shortest name")])
def test_the_report_has_a_row_that_leads_to_the_records(run, lead, client, section, label):
    measuring.measured_now(run, afresh=True)
    client.force_login(lead)
    page = client.get(reverse(f"reports:{section}", args=[run.project_id, run.number])).text
    link = re.search(rf'{label}</th>\s*<td class="num"><a class="figure" href="([^"]*)"', page)[1]
    listed = strip_tags(client.get(html.unescape(link)).text)
    assert label.lower() in listed
    assert "achy" in listed


def test_an_export_says_who_gave_each_vote_and_verdict(run, lead):
    [[mention]] = (line["mentions"] for line in lines(export(lead, content=Content.RECORDS)))
    voters = [vote["by"] for vote in mention["verdicts"]["voting"]["votes"]]
    assert voters == ["meaning", "spelling", "context", "brevity"]
    assert mention["verdicts"]["judgement"]["by"] == "doubter"


def test_a_rule_can_ship_by_the_added_voter_and_judge(run):
    assert shipping.obstacle(run, Rule.parse("majority+judge")) is None
