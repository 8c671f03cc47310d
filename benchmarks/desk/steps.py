"""The steps of `desk` that need Django. Each runs inside the instance."""

from pathlib import Path
from typing import Any

from benchmarks.shared.steps import session_of
from reviewapp.coding import services
from reviewapp.consistency import planning
from reviewapp.consistency import services as lab
from reviewapp.consistency.planning import ExperimentRequest
from reviewapp.console import headless
from reviewapp.console.experiments import finish
from reviewapp.projects.models import Project
from reviewapp.projects.services import choose_models, create_project
from reviewapp.review.append_only import erasing
from reviewapp.runs.models import Run
from reviewapp.vocabularies.models import Vocabulary


def project(vocabulary: str, corpus: str = "", documents: int = 0) -> Any:
    """A project on a vocabulary, which is embedded once. It starts afresh, with one run without models."""
    user, name = headless.administrator(), Path(vocabulary).stem
    row = Project.objects.filter(name=name).first() or create_project(user=user, name=name, entity="diseases")
    release = Vocabulary.current_in(row) or headless.import_vocabulary(user, row, Path(vocabulary))
    assert release.vectors
    headless.wait_for_job(release.vectors, "Embedding")
    with erasing():
        row.corpora.all().delete()
    ids = {}
    if corpus:
        imported = headless.import_corpus(user, row, Path(corpus), name="Abstracts", limit=documents)
        headless.wait_for_run(services.start_run(user=user, corpus=imported, use_models=False))
        ids = dict(imported.documents.values_list("key", "pk"))
    return {"id": row.pk, "documents": ids, "cookies": session_of(user)}


def start_load(project_id: int, corpus: str, reader: str, judge: str) -> Any:
    """Start a run with models on a second corpus, and leave it going."""
    user, row = headless.administrator(), Project.objects.get(pk=project_id)
    choose_models(user=user, project=row, reader=reader, second=judge, judge=judge)
    imported = headless.import_corpus(user, row, Path(corpus), name="Load")
    return services.start_run(user=user, corpus=imported, use_models=bool(reader)).pk


def end_load(run_id: int) -> Any:
    """Cancel the run, and say whether it was still going."""
    run = Run.objects.get(pk=run_id)
    if going := run.state == Run.State.RUNNING:
        services.cancel(user=headless.administrator(), run=run)
    return going


def experiment(project_id: int, model: str, text: str) -> Any:
    """A finished consistency experiment, so that links lead to the pages of its results."""
    user, row = headless.administrator(), Project.objects.get(pk=project_id)
    requested = ExperimentRequest(
        row.entity, [model], text, temperatures=(0, 0.8), trials=2, decoys=["gout"], key="rash\nitch"
    )
    started = lab.start(user=user, plan=planning.plan(user=user, project=row, requested=requested))
    finish(user, started)
    return started.number
