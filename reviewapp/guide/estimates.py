"""About how long a step takes. The project's own pace is used once there is one."""

import math
from statistics import fmean, median

from django.db.models.functions import Length
from django.utils import timezone

from reviewapp.coding import progress
from reviewapp.jobs.models import Job
from reviewapp.projects.models import Corpus, Project
from reviewapp.review.models import Decision
from reviewapp.runs.models import Run

_SECONDS_A_DECISION, _FEWEST_TIMED, _NEWEST_TIMED = 6.0, 20, 200
_CHARACTERS_A_SECOND = 17
"""About 200 words a minute."""
_TRAINING_SECONDS = 300.0
_SECONDS_A_DOCUMENT, _CODED_CHARACTERS_A_SECOND = 0.003, 10_000
"""With no language model, on two ordinary cores."""
_NEWEST_MEASURED = 20


def deciding(project: Project, decisions: int) -> float:
    timed = (
        project.decisions.filter(way=Decision.Way.SINGLE).order_by("-pk").values_list("seconds", flat=True)
    )
    seconds = [each for each in timed[:_NEWEST_TIMED] if each]
    return decisions * (median(seconds) if len(seconds) >= _FEWEST_TIMED else _SECONDS_A_DECISION)


def reading(project: Project, characters: int, records: int) -> float:
    """About one record in three needs a correction."""
    return characters / _CHARACTERS_A_SECOND + deciding(project, records // 3)


def training(project: Project) -> float:
    earlier = project.learners.filter(seconds__gt=0).order_by("number").last()
    return earlier.seconds if earlier else _TRAINING_SECONDS


def first_pass(corpus: Corpus, documents: int) -> float:
    lengths = corpus.documents.order_by("-pk").values_list(Length("text"), flat=True)[:_NEWEST_MEASURED]
    return documents * (_SECONDS_A_DOCUMENT + fmean(lengths or [0]) / _CODED_CHARACTERS_A_SECOND)


def rest_of_job(job: Job, usual: float) -> float:
    if job.percent < 10:
        return usual
    return (timezone.now() - job.created_at).total_seconds() * (100 / job.percent - 1)


def rest_of_run(run: Run) -> float | None:
    end = progress.likely_end(run, progress.progress(run))
    return (end - timezone.now()).total_seconds() if end else None


def in_words(seconds: float) -> str:
    """Rounded as coarsely as it is known."""
    minutes = seconds / 60
    if minutes < 1.5:
        return "about a minute"
    if minutes < 55:
        return f"about {math.ceil(minutes) if minutes < 10 else round(minutes / 5) * 5} minutes"
    hours = round(minutes / 30) / 2 if minutes < 300 else round(minutes / 60)
    return "about an hour" if hours == 1 else f"about {hours:,g} hours"
