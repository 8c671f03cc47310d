"""How well the built-in judge and voters tell records that are exactly right from the others."""

from collections.abc import Iterator
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import tasks
from benchmarks.accuracy.coding import (
    Accuracy,
    accuracy,
    examples_of,
    learned_from,
    training_context,
    without_labels,
)
from benchmarks.figures import Figure
from pipeline.measure.matching import Kind
from pipeline.verdicts import VotingOutcome


def unlabelled() -> Iterator[Figure]:
    for task in (tasks.ncbi(), tasks.bc5cdr(), tasks.places()):
        yield from figures(f"{task.name}, no labels", accuracy(without_labels(task), task.scored), 0.78)


def learned() -> Iterator[Figure]:
    """With the learners of the accuracy benchmark."""
    for task, count in ((tasks.ncbi(), None), (tasks.bc5cdr(), None), (tasks.places(), 100)):
        coder = learned_from(training_context(task), examples_of(task, task.train[:count]))
        yield from figures(f"{task.name}, learned", accuracy(coder, task.scored), 0.90)


def figures(name: str, scored: Accuracy, target: float) -> Iterator[Figure]:
    right = [kind is Kind.RIGHT for _, kind in scored.records]
    chances = [record.judgement.probability for record, _ in scored.records]
    yield Figure(f"{name}: the judge's AUC", float(roc_auc_score(right, chances)), at_least=target)
    agreed = [record.voting.outcome is VotingOutcome.UNANIMOUS for record, _ in scored.records]
    unanimous, others = (
        fmean(r for r, a in zip(right, agreed, strict=True) if a is side) for side in (True, False)
    )
    yield Figure(f"{name}: share that is unanimous", fmean(agreed), at_least=0.15, at_most=0.85)
    yield Figure(f"{name}: right when unanimous", unanimous)
    yield Figure(f"{name}: that, over the others", unanimous / others, at_least=1.4)
