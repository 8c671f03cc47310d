"""A worker's job: train a version, test it on documents kept out, and promote it if it is better."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction

from pipeline.learner.learner import Learner
from pipeline.learning import training as method
from pipeline.learning.training import Scores, TooFewExamples
from pipeline.learning.training_context import TrainingContext
from pipeline.training_examples import TrainingExample
from reviewapp.learning import weights
from reviewapp.learning.models import Version
from reviewapp.learning.training_examples import lessons
from reviewapp.projects.access import lock_project
from reviewapp.training import versions
from reviewapp.training.context import progress_of, workshop_of


@dataclass(frozen=True, slots=True)
class Trial:
    better: bool
    reason: str
    marks: Scores | None = None
    rival_marks: Scores | None = None


def train_version(version: Version) -> None:
    project, workshop = version.project, workshop_of(version.project)
    every = lessons(project, version.last_decision, workshop.vocabulary)
    known, unseen = (every, ()) if version.on_everything else method.train_test_split(every)
    size: dict[str, Any] = {"documents": len(known), "mentions": sum(len(each.mentions) for each in known)}
    started = time.monotonic()
    try:
        learner = method.train(workshop, known, progress_of(version, up_to=0.9))
    except TooFewExamples as refusal:
        version.finish(reason=str(refusal), **size)
        return
    seconds = time.monotonic() - started
    rival = project.learners.filter(in_use=True).first()
    if version.on_everything:
        trial = Trial(True, "Trained on every document, so it was put in use without a test.")
    else:
        trial = _try(workshop, learner, rival, known, unseen)
    if rival and rival.needs_retraining and not trial.better:
        reason = f"It replaces {str(rival).lower()}, which knew a deleted document. {trial.reason}"
        trial = replace(trial, better=True, reason=reason)
    with weights.storing(version, learner) as stored, transaction.atomic():
        lock_project(project.pk)
        if Version.number_in_use(project) != (number := rival.number if rival else 0):
            reason = "The lead chose another version while this one was being tested."
            trial = Trial(False, reason, trial.marks, trial.rival_marks)
        version.finish(
            weights=stored,
            texts=[each.id for each in known],
            seconds=seconds,
            rival=number,
            marks=trial.marks and asdict(trial.marks),
            rival_marks=trial.rival_marks and asdict(trial.rival_marks),
            reason=trial.reason,
            **size,
        )
        if trial.better:
            versions.promote(version)
    weights.prune(project)


def _try(
    workshop: TrainingContext,
    learner: Learner,
    rival: Version | None,
    known: Sequence[TrainingExample],
    unseen: Sequence[TrainingExample],
) -> Trial:
    """Both get the same memory and the same text, which neither was trained on."""
    familiar = set(rival.texts if rival else ())
    fair = [each for each in unseen if each.complete and each.id not in familiar]
    marks = method.evaluate(workshop, learner, known, fair) if fair else None
    if not (marks and marks.mentions):
        return Trial(
            False,
            "It could not be tested: no document that was kept out has mentions in complete text"
            + (f" that {str(rival).lower()} has not seen. " if rival else ". ")
            + "Read more documents in full.",
        )
    theirs = method.evaluate(
        workshop, weights.load(rival.project, rival.number) if rival else None, known, fair
    )
    better = (marks.f1 or 0) > (theirs.f1 or 0)
    reason = (
        f"{'Better' if better else 'No better'} than {str(rival).lower() if rival else 'no learner'}: "
        f"F1 {marks.f1 or 0:.3f} against {theirs.f1 or 0:.3f}, "
        f"on {marks.mentions:,} mentions that were kept out."
    )
    return Trial(better, reason, marks, theirs)
