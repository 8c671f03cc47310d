from pipeline.layers.refusal import DEFAULT_RULE
from pipeline.measure.ledger import ledger, replay
from pipeline.measure.tags import Layer
from tests.pipeline.measure.worked import RECORDS, census, record


def test_without_voting_a_mention_that_only_samples_found_is_no_record():
    counted = census([*RECORDS, record("itchy", "S:6", "666", readers=("sample",))])
    replays = [replay(counted, DEFAULT_RULE, layer) for layer in (None, Layer.VOTING, Layer.PAID)]
    assert [each.yield_.value for each in replays] == [1 / 7, 1 / 6, 1 / 6]
    assert [each.recall.value for each in replays] == [1 / 6] * 3


def test_what_a_layer_changed_is_unknown_if_it_judged_no_scored_record():
    got = ledger(census([record("woozy", "S:2")]), DEFAULT_RULE, {})
    known = [each.layer for each in got.entries if each.right_to_wrong or each.wrong_to_right]
    assert known == [Layer.CHECK, Layer.REFUSAL]
    assert got.majority_would_mend is None
