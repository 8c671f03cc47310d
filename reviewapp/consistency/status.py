"""An experiment's progress and results, from its batches."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, QuerySet, Sum

from pipeline.measure.consistency.design import Text
from pipeline.measure.consistency.estimate import Estimate
from pipeline.measure.consistency.figures import CellReplies
from pipeline.measure.consistency.results import CellResult
from reviewapp.consistency.models import EVIDENCE, Batch, Call, Experiment


@dataclass(frozen=True, slots=True)
class ExperimentProgress:
    calls: int
    expected: int
    seconds: float

    @property
    def seconds_left(self) -> float | None:
        """At the pace so far. The first calls read the text, and say little about the rest."""
        return self.seconds / self.calls * (self.expected - self.calls) if self.calls >= 30 else None


def calls_of(experiment: Experiment) -> QuerySet[Call]:
    return Call.objects.filter(batch__experiment=experiment)


def progress(experiment: Experiment) -> ExperimentProgress:
    made = calls_of(experiment).aggregate(calls=Count("pk"), spent=Sum("seconds", default=0))
    expected = experiment.batches.aggregate(calls=Sum("total", default=0))["calls"]
    return ExperimentProgress(made["calls"], max(expected, made["calls"]), made["spent"])


def results(experiment: Experiment) -> list[CellResult]:
    """Of the cells that have finished at least one text."""
    design = experiment.design
    evidence: dict[int, dict[Text, CellReplies]] = defaultdict(dict)
    concepts: dict[int, dict[str, tuple[str, str]]] = {}
    for batch in experiment.batches.filter(state=Batch.State.DONE).order_by("cell", "text"):
        evidence[batch.cell][design.texts[batch.text]] = EVIDENCE.validate_python(batch.evidence)
        if batch.concepts is not None:
            linked = {item: (code, name) for item, (code, name) in batch.concepts.items()}
            concepts.setdefault(batch.cell, {}).update(linked)
    cells = design.cells
    return [CellResult(design, n + 1, cells[n], found, concepts.get(n)) for n, found in evidence.items()]


def forecast(expected: Estimate) -> str:
    ceiling = f" It cannot take more than {expected.most_calls:,} calls." if expected.most_calls else ""
    return (
        f"Cells: {expected.cells}. If a text yields {expected.items} items, expect "
        f"{expected.calls:,} calls and {duration(expected.seconds)}.{ceiling}"
    )


def duration(seconds: float) -> str:
    """Roughly, as befits a forecast."""
    if seconds < 60:
        return "under a minute"
    minutes = round(seconds / 60)
    return (
        f"about {minutes} minute{'s' * (minutes > 1)}" if minutes < 90 else f"about {minutes / 60:,.1f} hours"
    )
