from collections import Counter

import numpy as np
import pytest
from scipy import stats

from pipeline.measure.agreement import RepeatAgreement, RepeatRecord, agreement_of, groups
from pipeline.measure.bootstrap import compare
from pipeline.measure.counts import MatchCounts
from pipeline.measure.splits import Split, Splits
from pipeline.records import AnswerKind, Mention


def reading(*mentions):
    return [
        RepeatRecord(0, Mention(((start, end),), "", frozenset()), AnswerKind.CONCEPT, code)
        for start, end, code in mentions
    ]


def test_each_row_of_the_agreement_table_gets_its_mention():
    runs = [
        reading((0, 5, "A"), (10, 15, "A"), (20, 25, "A"), (30, 35, "A"), (50, 55, "A")),
        reading((0, 5, "A"), (10, 15, "B"), (20, 25, "A"), (31, 35, "B"), (40, 45, "A")),
        reading((0, 5, "A"), (10, 15, "A"), (21, 26, "A"), (30, 35, "A"), (40, 45, "A")),
    ]
    assert [agreement_of(group) for group in groups(runs)] == [
        *list(RepeatAgreement)[:4],
        RepeatAgreement.ONE_RUN,
        RepeatAgreement.TWO_RUNS,
    ]


def test_nested_mentions_stay_apart_across_runs():
    nested = reading((0, 10, "A"), (5, 10, "B"))
    assert [agreement_of(each) for each in groups([nested, nested[::-1], nested])] == [
        RepeatAgreement.ALL_AGREE
    ] * 2


def pairs(*right, times=15):
    return [(MatchCounts(a, 5, 5), MatchCounts(b, 5, 5)) for a, b in right] * times


def test_a_steady_gain_is_beyond_the_noise():
    got = compare(pairs((4, 3), (3, 2)))
    assert (got.difference, got.low, got.high) == pytest.approx((0.2, 0.2, 0.2))
    assert not got.within_noise


@pytest.mark.parametrize(
    ("documents", "floor", "reason"),
    [
        (pairs((5, 1), (1, 4)), None, "includes zero"),
        (pairs((3, 3), (2, 2)), None, "includes zero"),
        (pairs((4, 3), (3, 2)), 0.25, "Repeats of one"),
        (pairs((4, 3), times=3), None, "too few"),
    ],
)
def test_a_doubtful_difference_is_called_noise(documents, floor, reason):
    got = compare(documents, floor)
    assert got.within_noise
    assert reason in got.reason


def test_the_interval_is_that_of_scipys_paired_bootstrap():
    draw = np.random.default_rng(1)
    first = draw.integers(0, 6, 200)
    second = np.clip(first + draw.integers(-2, 2, 200), 0, 5)
    got = compare(pairs(*zip(first.tolist(), second.tolist(), strict=True), times=1))
    theirs = stats.bootstrap(
        (first, second), lambda a, b, axis: (a - b).mean(axis) / 5, paired=True, method="percentile", rng=draw
    )
    assert (got.low, got.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.004)


def test_with_no_shared_document_the_difference_is_unknown():
    assert compare([]) is None


def test_splits_keep_their_shares_and_change_with_the_seed():
    texts = [f"post {n}" for n in range(4000)]
    sides = [Splits(30, 10).of(text) for text in texts]
    assert [Counter(sides)[each] / 4000 for each in Split] == pytest.approx([0.6, 0.3, 0.1], abs=0.03)
    assert sides != [Splits(30, 10, seed=1).of(text) for text in texts]
