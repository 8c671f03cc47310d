"""A score as plain values, in the shape that `holdback score --json` prints."""

from dataclasses import asdict
from typing import Any

from pipeline.measure.counts import MatchCounts
from pipeline.measure.scoring import CorpusScore


def figures(score: CorpusScore) -> dict[str, Any]:
    exact, overlap = score.counts.exact, score.counts.overlap
    return {
        "exact": _tally(exact.coded),
        "overlap": _tally(overlap.coded),
        "detection": {"exact": _tally(exact.detection), "overlap": _tally(overlap.detection)},
        "shipped": {"exact": _tally(exact.shipped), "overlap": _tally(overlap.shipped)},
        "coverage": exact.coverage,
        "accuracy": exact.accuracy,
        "yield": exact.yield_,
        "kinds": {kind.value: count for kind, count in score.kinds.items()},
        "documents": {
            "scored": len(score.documents),
            "without_gold": len(score.without_gold),
            "without_records": len(score.without_records),
        },
        "unknown_gold_codes": list(score.unknown_gold_codes),
    }


def _tally(tally: MatchCounts) -> dict[str, float | None]:
    return {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1, **asdict(tally)}
