"""What an example teaches the tagger, token by token and run by run. Whatever nobody decided is masked."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.learner.features import TextFeatures, TokenSpan
from pipeline.text.spans import extent, overlap
from pipeline.training_examples import TrainingExample

MASKED = -1


@dataclass(frozen=True)
class Targets:
    runs: NDArray[np.int8]
    """1, 0 or `MASKED`, by first token, width less one, and plain or gapped."""
    roles: NDArray[np.int64]
    gaps: dict[TokenSpan, list[bool]]
    """For each discontinuous mention, which of its inner tokens are left out."""


def targets(example: TrainingExample, features: TextFeatures, widest: int) -> Targets:
    count = len(features.tokens)
    complete = np.array([example.is_complete((features.span((n, n)),)) for n in range(count)], dtype=np.bool_)
    confirmed = [(run, each) for each in example.mentions if (run := features.run(extent(each.segments)))]
    roles, covered = np.where(complete, 0, MASKED), np.zeros(count, dtype=np.bool_)
    # Where mentions nest, the outer one sets the roles.
    for (first, last), mention in sorted(confirmed, key=lambda pair: pair[0][1] - pair[0][0]):
        if len(mention.segments) == 1:
            roles[first : last + 1] = [1] if first == last else [2, *[3] * (last - first - 1), 4]
            covered[first : last + 1] = True
    runs = np.full((count, widest, 2), MASKED, dtype=np.int8)
    for width in range(min(widest, count)):
        views = (np.lib.stride_tricks.sliding_window_view(each, width + 1) for each in (complete, covered))
        # A person who confirmed a mention has also turned down its other boundaries.
        runs[: count - width, width][next(views).all(1) | next(views).any(1)] = 0
    for segments in example.rejected:
        if segments and (run := features.run(extent(segments))) and run[1] - run[0] < widest:
            runs[run[0], run[1] - run[0]] = 0
    gaps = {}
    for (first, last), mention in confirmed:
        if last - first < widest:
            inner = range(first + 1, last)
            left_out = [not overlap((features.span((n, n)),), mention.segments) for n in inner]
            runs[first, last - first, int(any(left_out))] = 1
            if any(left_out):
                gaps[first, last] = left_out
    return Targets(runs, roles, gaps)
