"""Sessions, and runs against the stand-in model server. Each step runs inside the instance."""

import tempfile
from pathlib import Path
from typing import Any

from django.db.models import Count
from django.test import Client

from reviewapp.accounts.models import User
from reviewapp.coding import services
from reviewapp.console import headless
from reviewapp.projects.models import Document, Project, Role
from reviewapp.projects.services import choose_models, create_project
from reviewapp.review.models import Decision
from reviewapp.runs.models import Run

_VOCABULARY = "code,name\nS:1,Drowsiness\nS:2,Headache\nS:3,Nausea\nS:4,Skin rash\n"


def session_of(user: User) -> dict[str, str]:
    """A home that is kept prints its password only once, so sessions are made here."""
    client = Client()
    client.force_login(user)
    return {key: each.value for key, each in client.cookies.items()}


def tokens(project_id: int) -> list[str]:
    return [str(each) for each in Decision.objects.filter(project=project_id).values_list("token", flat=True)]


def scripted_project(corpus: str, annotators: int) -> Any:
    """A project on four concepts, which the scripted server's models read and judge."""
    user = headless.administrator()
    project = create_project(user=user, name=Path(corpus).stem, entity="symptoms")
    choose_models(user=user, project=project, reader="reader", second="", judge="judge")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "symptoms.csv").write_text(_VOCABULARY)
        vectors = headless.import_vocabulary(user, project, path).vectors
    assert vectors
    headless.wait_for_job(vectors, "Embedding")
    headless.import_corpus(user, project, Path(corpus))
    return project.pk, annotator_sessions(project, annotators)


def start(project_id: int, limit: int | None = None) -> int:
    corpus = Project.objects.get(pk=project_id).corpora.get()
    return services.start_run(user=headless.administrator(), corpus=corpus, cold=True, limit=limit).pk


def finish(run_id: int) -> dict[str, Any]:
    run = Run.objects.get(pk=run_id)
    headless.wait_for_run(run)
    assert run.finished_at
    documents = Document.objects.filter(work__run=run)
    decisions = Decision.objects.filter(project=run.project).values("record")
    return {
        "seconds": (run.finished_at - run.started_at).total_seconds(),
        "work": list(run.work.values_list("document__key", "state", "error")),
        "attempts": dict(run.work.values_list("document__key", "attempts")),
        "quotes": {
            each.key: list(run.records.filter(document=each).values_list("quote", flat=True))
            for each in documents
        },
        "decided twice": decisions.annotate(times=Count("pk")).filter(times__gt=1).count(),
    }


def annotator_sessions(project: Project, count: int) -> list[dict[str, str]]:
    users = [User.objects.get_or_create(username=f"annotator{n}")[0] for n in range(count)]
    for user in users:
        project.memberships.get_or_create(user=user, role=Role.ANNOTATOR)
    return [session_of(user) for user in users]
