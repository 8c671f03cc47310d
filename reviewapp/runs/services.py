"""Starting, stopping and restarting runs."""

from django.db import connection, transaction
from django.db.models import F, Max

from pipeline.config import Mode
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, log, require
from reviewapp.projects.models import Corpus, Project
from reviewapp.review.wordings import latest_decision_id
from reviewapp.runs import scheduling
from reviewapp.runs.freezing import freeze
from reviewapp.runs.models import CONFIG, Run, Work
from reviewapp.vocabularies.models import Vocabulary


def start_run(
    *,
    user: User,
    corpus: Corpus,
    mode: Mode = Mode.STANDARD,
    use_models: bool = True,
    lexicon: bool = True,
    majority_replaces: bool = False,
    seed: int = 0,
    cold: bool = False,
    limit: int | None = None,
) -> Run:
    """Start a run over the corpus, or its first `limit` documents. It becomes the corpus's active run."""
    project = corpus.project
    require(user, project, Can.MANAGE)
    vocabulary = Vocabulary.current_in(project)
    if vocabulary is None or (vectors := vocabulary.vectors) is None:
        raise UserError("The project has no vocabulary yet. Upload one first.")
    if vectors.state == Work.State.FAILED:
        raise UserError(f"{vocabulary} could not be embedded. {vectors.error}")
    if not corpus.documents.exists():
        raise UserError(f"{corpus} has no documents.")
    _refuse_if_busy(corpus)
    config = freeze(
        project,
        vocabulary,
        mode=mode,
        use_models=use_models,
        lexicon=lexicon,
        majority_replaces=majority_replaces,
        seed=seed,
    )
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        # Again, since the models took their time to answer.
        _refuse_if_busy(corpus)
        corpus.runs.filter(active=True).update(active=False)
        run = Run.objects.create(
            project=project,
            number=project.runs.aggregate(last=Max("number", default=0))["last"] + 1,
            corpus=corpus,
            vocabulary=vocabulary,
            vectors=vectors,
            configuration=CONFIG.dump_python(config, mode="json"),
            last_decision=latest_decision_id(project),
            cold=cold,
            started_by=user,
        )
        _plan(run, limit)
        log(user, project, f"started run {run.number} on {corpus}")
        scheduling.advance(run)
    return run


@transaction.atomic
def cancel(*, user: User, run: Run) -> None:
    """Finished documents keep their records. One that is under way stops at its next model call."""
    require(user, run.project, Can.MANAGE)
    scheduling.lock(run)
    if run.state != Run.State.RUNNING:
        raise UserError(f"{run} is not running.")
    run.state, run.waiting_for = Run.State.CANCELLED, ""
    run.save(update_fields=["state", "waiting_for"])
    run.work.filter(state=Work.State.QUEUED).update(state=Work.State.WAITING)
    log(user, run.project, f"cancelled run {run.number}")


@transaction.atomic
def resume(*, user: User, run: Run) -> None:
    require(user, run.project, Can.MANAGE)
    scheduling.lock(run)
    if run.state != Run.State.CANCELLED:
        raise UserError(f"{run} was not cancelled.")
    log(user, run.project, f"resumed run {run.number}")
    scheduling.restart(run)


@transaction.atomic
def retry_failed(*, user: User, run: Run) -> None:
    require(user, run.project, Can.MANAGE)
    scheduling.lock(run)
    failed = run.work.filter(state=Work.State.FAILED)
    if not failed.update(state=Work.State.WAITING, attempts=0, error="", retries=F("retries") + 1):
        raise UserError(f"{run} has no failed documents.")
    log(user, run.project, f"retried the failed documents of run {run.number}")
    scheduling.restart(run)


@transaction.atomic
def activate(*, user: User, run: Run) -> None:
    """Review and export this run's records, in place of those of the corpus's other runs."""
    require(user, run.project, Can.MANAGE)
    Project.objects.select_for_update(no_key=True).get(pk=run.project_id)
    run.corpus.runs.filter(active=True).update(active=False)
    run.active = True
    run.save(update_fields=["active"])
    log(user, run.project, f"made run {run.number} the active run of {run.corpus}")


def _refuse_if_busy(corpus: Corpus) -> None:
    if busy := corpus.runs.filter(state=Run.State.RUNNING).first():
        raise UserError(f"{busy} is still going on {corpus}. Wait for it, or cancel it.")


def _plan(run: Run, limit: int | None) -> None:
    """A row of work for each document, without bringing a million ids into the request."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO runs_work (
                run_id, document_id, state, error, attempts, due_at, progress, total, created_at,
                stored, unread, retries
            )
            SELECT %s, id, %s, '', 0, now(), 0, 0, now(), false, '[]', 0
            FROM projects_document WHERE corpus_id = %s ORDER BY id LIMIT %s
            """,
            [run.pk, Work.State.WAITING, run.corpus_id, limit],
        )
