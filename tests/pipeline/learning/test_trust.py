import random
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from pipeline.config import Config
from pipeline.learning import trust
from pipeline.process import process
from pipeline.records import Answer, AnswerKind, AnswerSource
from tests.pipeline.learning.training_data import example, training_context
from tests.scripted import READER, context

[NAUSEA] = process(context("Some nausea.")).records


def tagged(confidence):
    return replace(NAUSEA, mention=replace(NAUSEA.mention, confidence=confidence))


def outcomes(count):
    """Each is right as often as the square of the tagger's confidence."""
    draw = random.Random(0)
    chances = [draw.random() for _ in range(count)]
    return [
        trust.LabelledRecord(str(n // 5), tagged(p), draw.random() < p * p) for n, p in enumerate(chances)
    ]


def test_trust_is_the_share_that_is_right_and_not_the_taggers_own_word():
    adapter = TypeAdapter(trust.TrustModel)
    model = adapter.validate_json(adapter.dump_json(trust.fit(outcomes(2000))))
    assert model.score(tagged(0.5)) == pytest.approx(0.25, abs=0.05)
    assert sum(each.records for each in model.reliability) == 2000
    assert all(abs(each.mean_trust - each.share_right) < 0.1 for each in model.reliability)


def test_too_little_or_one_sided_data_calibrates_nothing():
    assert trust.fit(outcomes(30)) is None
    assert trust.fit(replace(each, right=True) for each in outcomes(200)) is None


def test_a_fit_speaks_only_for_the_kind_of_run_that_it_saw():
    model = trust.fit(outcomes(200))
    assert model.covers(Config("x", learner=2))
    assert not model.covers(Config("x"))
    assert not model.covers(Config("x", learner=2, reader=READER))


def test_only_complete_text_gives_outcomes():
    vocabulary = training_context().vocabulary
    assert trust.labelled_records(example("Some [nausea|S:5].", complete=False), [NAUSEA], vocabulary) == []
    for marked, right in (
        ("Some [nausea|S:5].", True),
        ("Some [nausea|S:4].", False),
        ("Some nausea.", False),
    ):
        assert [each.right for each in trust.labelled_records(example(marked), [NAUSEA], vocabulary)] == [
            right
        ]


def test_a_record_without_an_answer_has_no_trust():
    assert trust.uncalibrated(replace(NAUSEA, answer=Answer(AnswerKind.NO_ANSWER, AnswerSource.MODEL))) == 0
    assert 0 < trust.uncalibrated(tagged(0.4)) < trust.uncalibrated(tagged(0.9)) < 1
