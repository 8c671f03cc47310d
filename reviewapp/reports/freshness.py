"""Knowing when stored figures are stale, and having them made again."""

from dataclasses import dataclass

from django.db.models import Max
from django.utils import timezone

from reviewapp.coding.freezing import local_synonyms
from reviewapp.coding.services import cold_runs
from reviewapp.jobs import dispatch
from reviewapp.jobs.models import Job
from reviewapp.projects.models import Corpus, Project
from reviewapp.reports.models import Gatecheck, Measurement, Report
from reviewapp.review.wordings import latest_decision_id
from reviewapp.runs.models import Run, Splitting
from reviewapp.tallies import total
from reviewapp.vocabularies.models import Vocabulary

_ENDED = (Job.State.DONE, Job.State.FAILED)


@dataclass(frozen=True)
class Freshness:
    job: Measurement
    stale: bool

    @property
    def working(self) -> bool:
        return not self.job.ended


def report_of(run: Run) -> Report:
    report, created = Report.objects.defer("tallies").get_or_create(run=run)
    if created:
        dispatch.enqueue(report)
    report.run = run
    return report


def gatecheck_of(project: Project, corpus: Corpus) -> Gatecheck:
    job, created = Gatecheck.objects.get_or_create(project=project, corpus=corpus)
    if created:
        dispatch.enqueue(job)
    return job


def current_stamp(job: Measurement) -> str:
    if isinstance(job, Gatecheck):
        project = job.project
        vocabulary = Vocabulary.current_in(project)
        return repr(
            (
                vocabulary and vocabulary.pk,
                project.branches,
                local_synonyms(project),
                _of(job.corpus),
                *project.types.values_list("type_name"),
            )
        )
    assert isinstance(job, Report)
    run = job.run
    work = [
        (
            total(each.work_tallies.filter(state__in=_ENDED)),
            total(each.work_tallies.filter(has_records__isnull=False)),
            str(each.work.aggregate(last=Max("finished_at"))["last"]),
        )
        for each in (run, *cold_runs(run))
    ]
    audited = run.project.audits.filter(corpus=run.corpus_id).aggregate(last=Max("closed_at"))["last"]
    return repr((work, str(audited), latest_decision_id(run.project), _of(run.corpus)))


def check(job: Measurement, *, refresh: bool) -> Freshness:
    """With `refresh`, stale figures are made again. A job that failed waits for somebody to retry it."""
    stale = job.stamp != current_stamp(job)
    if refresh and stale and job.state == Job.State.DONE:
        measure_again(job)
    return Freshness(job, stale)


def measure_again(job: Measurement) -> None:
    if requeue(job):
        dispatch.enqueue(job)


def requeue(job: Measurement) -> bool:
    fields = {"state": Job.State.QUEUED, "attempts": 0, "error": "", "progress": 0, "due_at": timezone.now()}
    requeued = type(job)._default_manager.filter(pk=job.pk, state__in=_ENDED).update(**fields)
    job.refresh_from_db(fields=list(fields))
    return bool(requeued)


def _of(corpus: Corpus) -> tuple[str, ...]:
    """An upload can add gold, and a split withholds it."""
    drawn = Splitting.objects.filter(corpus=corpus).values_list("drawn_at", flat=True).first()
    return str(drawn), str(corpus.uploads.aggregate(last=Max("finished_at"))["last"])
