import random

import pytest
from nervaluate import Evaluator

from pipeline.documents import Annotation
from pipeline.measure.counts import total
from pipeline.measure.scoring import score_document
from pipeline.vocabulary import Concept, Vocabulary


@pytest.mark.parametrize("seed", range(5))
def test_the_scorer_agrees_with_nervaluate(seed):
    draw = random.Random(seed)

    def mentions():
        starts = [slot + draw.randrange(2) for slot in range(0, 100, 10) if draw.random() < 0.7]
        return [Annotation(((at, at + draw.randrange(4, 6)),), (draw.choice("AB"),)) for at in starts]

    def theirs(side):
        # nervaluate's ends are inclusive.
        return [
            [{"start": m.segments[0][0], "end": m.segments[0][1] - 1, "label": m.codes[0]} for m in each]
            for each in side
        ]

    predictions, gold = ([mentions() for _ in range(40)] for _ in range(2))
    vocabulary = Vocabulary(Concept(code, code) for code in "AB")
    ours = total(score_document(p, g, vocabulary).counts for p, g in zip(predictions, gold, strict=True))
    results = Evaluator(theirs(gold), theirs(predictions), tags=["A", "B"], loader="dict").evaluate()[
        "overall"
    ]
    tallies = {"exact": ours.exact.detection, "strict": ours.exact.coded, "ent_type": ours.overlap.coded}
    for schema, tally in tallies.items():
        result = results[schema]
        assert 0 < tally.matched < tally.gold
        assert (tally.precision, tally.recall, tally.f1) == pytest.approx(
            (result.precision, result.recall, result.f1)
        )
    assert ours.overlap.detection.matched == results["partial"].correct + results["partial"].partial
