import json
from types import SimpleNamespace

import pytest

from benchmarks.certificate import trials
from benchmarks.certificate.parts import audited_by_gold
from benchmarks.figures import Figure
from pipeline.verdicts import Check, CheckOutcome
from reviewapp.exports.records import run_lines
from tests import builders
from tests.review import scene

FALSE = "False certificates: the certified remainder is under 0.90"


@pytest.fixture
def files(corpus, lead, vocabulary, tmp_path):
    document, said = scene.marked(corpus, "[foggy] " * 200)
    said[-1] = builders.record(document.text, *said[-1].mention.segments, check=Check(CheckOutcome.REJECT))
    rows = scene.rerun(corpus, lead, {document: said})
    run = rows[0].run
    corpus.runs.update(calibrated=True)
    run.records.update(trust=0.995)
    run.records.filter(pk__gt=rows[179].pk).update(trust=0.1)
    right = [{"spans": row.segments, "codes": ["S:1"]} for row in rows[:180]]
    files = {
        "records.jsonl": "".join(run_lines(run)),
        "gold.jsonl": json.dumps({"id": document.key, "text": document.text, "mentions": right}),
        "concepts.jsonl": json.dumps({"code": "S:1", "name": "Drowsiness"}),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in files]


def test_gold_audits_the_file_that_a_run_writes(files):
    results = list(audited_by_gold(*files))
    figures = {each.name: each.value for each in results if isinstance(each, Figure)}
    assert (figures["Records"], figures["Right, of all records"], figures["Candidates"]) == (200, 0.9, 199)
    assert figures["Audits that gave a certificate"] == 1
    assert 0.89 < figures["Mean share of the unread records certified"] < 1
    [false] = [each for each in results if isinstance(each, Figure) and each.name == FALSE]
    assert (false.at_most, false.met) == (0.05, True)


def test_certifying_everything_falls_short(files, monkeypatch):
    monkeypatch.setattr(trials, "certify", lambda *_: SimpleNamespace(threshold=0))
    short = [each.name for each in audited_by_gold(*files) if isinstance(each, Figure) and not each.met]
    assert short == [FALSE]
