from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router

from reviewapp.api.v1.schemas import Count, Id, JobState
from reviewapp.projects.access import Can, member
from reviewapp.reports import freshness, models
from reviewapp.reports.sheet import sheet_of
from reviewapp.runs.access import run_of

router = Router(tags=["Reports"])


class Measurement(JobState):
    """Asking for a report that is missing has it made. Ask again until `ended` is true."""

    stale: bool
    """Something has changed since `figures` were measured. A POST measures again."""
    measured_at: datetime | None
    figures: dict[str, Any] | None
    """Null until it has been made once."""

    @classmethod
    def of(cls, job: models.Measurement) -> "Measurement":
        stale = freshness.check(job, refresh=False).stale
        figures = sheet_of(job).as_json() if job.result and isinstance(job, models.Report) else job.result
        return cls.taken_from(job, stale=stale, figures=figures)


@router.get("/{project_id}/runs/{number}/report", response=Measurement)
def get_report(request: HttpRequest, project_id: Id, number: Count) -> Measurement:
    """The dial, funnel, ledger, noise floor, to-do list and checks, as `holdback report` prints them."""
    return Measurement.of(freshness.report_of(run_of(request, project_id, number)[1]))


@router.post("/{project_id}/runs/{number}/report", response={202: Measurement})
def remake_report(request: HttpRequest, project_id: Id, number: Count) -> Measurement:
    """Measure again. A report that is stale, or that failed, waits for this."""
    report = freshness.report_of(run_of(request, project_id, number)[1])
    freshness.measure_again(report)
    return Measurement.of(report)


@router.get("/{project_id}/corpora/{corpus_id}/gatecheck", response=Measurement)
def get_gatecheck(request: HttpRequest, project_id: Id, corpus_id: Id) -> Measurement:
    """What the vocabulary check could do for a corpus, before any run."""
    return Measurement.of(_gatecheck(request, project_id, corpus_id))


@router.post("/{project_id}/corpora/{corpus_id}/gatecheck", response={202: Measurement})
def remake_gatecheck(request: HttpRequest, project_id: Id, corpus_id: Id) -> Measurement:
    """Measure again."""
    freshness.measure_again(job := _gatecheck(request, project_id, corpus_id))
    return Measurement.of(job)


def _gatecheck(request: HttpRequest, project_id: int, corpus_id: int) -> models.Gatecheck:
    project = member(request, project_id, Can.EXPORT).project
    return freshness.gatecheck_of(project, get_object_or_404(project.corpora, pk=corpus_id))
