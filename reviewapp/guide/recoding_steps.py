"""The lead's steps when a run found nothing, or lacks today's vocabulary or attributes."""

from dataclasses import replace

from django.utils.text import get_text_list

from reviewapp.certificates.statement import is_certified
from reviewapp.guide import certifying_steps, estimates, reading
from reviewapp.guide.steps import Button, Command, Stage, Step
from reviewapp.projects.models import Document, Project
from reviewapp.review.assignments import is_complete
from reviewapp.runs.models import Run
from reviewapp.tallies import total
from reviewapp.vocabularies.models import Vocabulary

_GROWTH = 1.25
"""The desk offers added concepts by itself, so a few more are no reason to code again."""


def recoding_step(project: Project) -> Step | None:
    current = Vocabulary.current_in(project)
    assert current, "The upload comes first."
    for run in project.runs.filter(active=True).select_related("corpus", "vocabulary").order_by("pk"):
        if step := _nothing_found(run) or _lacking_attributes(run) or _coding_again(run, current):
            return step
    return None


def _nothing_found(run: Run) -> Step | None:
    if total(run.record_tallies.all()):
        return None
    done = reading.progress_of(run.project).complete
    if done >= (wanted := min(reading.FEWEST_DOCUMENTS, total(run.work_tallies.all()))):
        return None
    why = (
        f"{run} found no mention. Mark those in a few documents, with a new code wherever the vocabulary "
        "has none."
    )
    return certifying_steps.reading_step(run, done, wanted, why)


def _lacking_attributes(run: Run) -> Step | None:
    """A re-read keeps a run's attributes, so only a new run gives them."""
    given = {each.name for each in run.config.attributes}
    if not (lacking := [each.name for each in run.project.attributes if each.name not in given]):
        return None
    if is_certified(run) or run.on_same_corpus.filter(state=Run.State.RUNNING).exists():
        return None
    return Step(
        Stage.CODE,
        f"Start a run that gives {get_text_list([*lacking], 'and')}",
        f"The records of {str(run).lower()} are from before that was switched on. Decisions stay as "
        "they are.",
        Button.to("Choose settings", "runs:new", run.project_id, query=f"?corpus={run.corpus_id}"),
        (Button.to("Review the records as they are", "review:desk", run.project_id),),
    )


def _is_far_behind(run: Run, current: Vocabulary) -> bool:
    used = run.vocabulary
    return used.origin_id != current.origin_id or current.concept_count > _GROWTH * used.concept_count


def _coding_again(run: Run, current: Vocabulary) -> Step | None:
    """Offered once a run, and not in the middle of reading, when the next code may be a minute away."""
    project = run.project
    if not _is_far_behind(run, current):
        return None
    if under_way := certifying_steps.rereading_step(run):
        return replace(under_way, stage=Stage.CODE)
    if run.state == Run.State.RUNNING or run.rereads.exists() or is_certified(run):
        return None
    if reading.progress_of(project).queued:
        return None
    if not (count := Document.objects.filter(~is_complete(project), work__run=run).count()):
        return None
    return Step(
        Stage.CODE,
        f"Code {run.corpus} again, with today's vocabulary",
        f"It has grown or been replaced since {str(run).lower()}. Decisions stay as they are.",
        Button.doing("Code again", project, Command.CODE_AGAIN, run.pk),
        (Button.to("Review the records as they are", "review:desk", project.pk),),
        estimates.first_pass(run.corpus, count),
    )
