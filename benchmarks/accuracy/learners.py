"""Learners, kept between runs with the seconds that they took."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.accuracy.retrieval import kept_path
from benchmarks.kept import root
from benchmarks.keys import keyed_by_files
from benchmarks.paths import CHECKOUT
from pipeline.learner.learner import Learner
from pipeline.learning.training import Progress, train
from pipeline.learning.training_context import TrainingContext
from pipeline.training_examples import TrainingExample


def trained(
    training: TrainingContext, examples: Sequence[TrainingExample], progress: Progress = lambda share: None
) -> Learner:
    if not (path := learner_path(training, examples)).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        started = time.monotonic()
        learner = train(training, examples, progress)
        path.with_suffix(".seconds").write_text(str(time.monotonic() - started))
        with (draft := path.with_suffix(f".{os.getpid()}")).open("wb") as file:
            learner.save(file)
        draft.rename(path)
    with path.open("rb") as file:
        return Learner.load(file)


def minutes_of_training(training: TrainingContext, examples: Sequence[TrainingExample]) -> float:
    return float(learner_path(training, examples).with_suffix(".seconds").read_text()) / 60


def learner_path(training: TrainingContext, examples: Sequence[TrainingExample]) -> Path:
    code = sorted(path for kind in ("py", "json") for path in (CHECKOUT / "pipeline").rglob(f"*.{kind}"))
    vectors = kept_path("vectors", training.vocabulary.usable).name
    return (
        root() / "learners" / keyed_by_files("learner", *code, vectors, training.base_model, list(examples))
    )
