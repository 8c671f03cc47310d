"""The steps of `scale` that need Django. Each runs inside the instance."""

import time
from typing import Any
from uuid import uuid4

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from benchmarks.scale import mature
from benchmarks.shared import drawn
from benchmarks.shared.accepting import accepted
from benchmarks.shared.steps import annotator_sessions, session_of
from reviewapp.accounts.models import User
from reviewapp.console import headless
from reviewapp.jobs import dispatch
from reviewapp.learning import memory, stored_memory
from reviewapp.projects.models import Project, Role
from reviewapp.reports import measuring
from reviewapp.reports.models import MEASURED, Report
from reviewapp.review.models import Decision, Pending
from reviewapp.review.wordings import latest_decision_id
from reviewapp.runs.models import Run
from reviewapp.vocabularies import loading

_RECORDS_A_DECISION = 5


def filled(records: int, annotators: int) -> Any:
    """Each stage is made once, and kept."""
    lead = headless.administrator()
    run = drawn.run_of(lead, "Drawn at random", records)
    sessions = annotator_sessions(run.project, annotators)
    if not run.project.decisions.exists():
        mature.review(run, lead, _annotators(run.project), records // _RECORDS_A_DECISION)
    if not run.audits.exists():
        mature.split_and_audit(run, lead)
        stored_memory.catch_up(run.project)
        _vacuum()
    return run.project_id, session_of(lead), sessions


def long_document(characters: int, annotators: int) -> Any:
    """In a project of its own, so that the desk's ordinary queue has only its records."""
    lead, name = headless.administrator(), "One long document"
    if (run := Run.objects.filter(project__name=name).first()) is None:
        with transaction.atomic():
            run = drawn.long_run(lead, name, characters)
            annotator_sessions(run.project, annotators)
            mature.review(run, lead, _annotators(run.project), run.records.count() // _RECORDS_A_DECISION)
        _vacuum()
    return run.project_id, len(run.corpus.documents.get().text), run.records.count()


def memory_seconds(project_id: int) -> dict[str, float]:
    """The wordings' vectors are left out, since the drawn project has none."""
    project, run = Project.objects.get(pk=project_id), Run.objects.get(project=project_id)
    vocabulary, newest = loading.vocabulary(run.vocabulary), latest_decision_id(project)
    stored_memory.catch_up(project)
    seconds = {}
    for name, up_to in (("now", newest), ("a thousand ids earlier", newest - 1000)):
        started = time.perf_counter()
        wordings = len(memory.entries(project, vocabulary, up_to, 0))
        seconds[f"A worker reads the memory as of {name} ({wordings:,} wordings)"] = (
            time.perf_counter() - started
        )
    return seconds


def contents(project_id: int) -> dict[str, int]:
    project = Project.objects.get(pk=project_id)
    decisions = project.decisions.filter(kind=Decision.Kind.MENTIONS)
    return {
        "decisions": decisions.count(),
        "second reviews": decisions.filter(stage=Decision.Stage.SECOND).count(),
        "waiting for a second review or the lead": Pending.objects.filter(project=project).count(),
        "complete documents": project.decisions.filter(kind=Decision.Kind.COMPLETE).count(),
        "certified records": sum(each.certified for each in project.audits.all()),
    }


def drawn_for_a_second_review(project_id: int) -> list[int | None]:
    firsts = Decision.objects.filter(project=project_id, stage=Decision.Stage.FIRST)
    return list(firsts.values_list("record", flat=True))


def statements(project_id: int, steps: int) -> dict[str, list[int]]:
    """What each request of some steps sends to the database, with BEGIN and COMMIT."""
    client, view = Client(SERVER_NAME="localhost"), {"tab": str(uuid4())}
    client.force_login(headless.administrator())
    counts: dict[str, list[int]] = {}

    def post(name: str, **body: Any) -> Any:
        sent = {"view": view, "token": str(uuid4()), **body}
        with CaptureQueriesContext(connection) as captured:
            reply = client.post(reverse(f"review:{name}", args=[project_id]), sent, "application/json")
        if reply.status_code != 200:
            raise RuntimeError(f"{name} answered {reply.status_code}: {reply.content!r}")
        counts.setdefault(name, []).append(len(captured))
        return reply.json().get("state")

    state = post("show")
    for _ in range(steps):
        post("peek", record=state["record"])
        post("pulse", record=state["record"])
        state = post("decide", **accepted(state))
    return counts


def searches(project_id: int) -> dict[str, str]:
    """The addresses that a form leads to, and so no link. The words are rare, as those searched for are."""
    corpus = [project_id, Project.objects.get(pk=project_id).corpora.get().pk]
    records, documents = (reverse(f"review:{name}", args=[project_id]) for name in ("records", "documents"))
    return {
        "Records, by their words": f"{records}?text=complaint+1234",
        "Records, most repeated first": f"{records}?order=repeated",
        "Records, least trusted first": f"{records}?order=least_trusted",
        "Documents, by their words": f"{documents}?text=complaint+1234",
        "Documents that are not complete": f"{documents}?state=incomplete",
        "A corpus, by its words": f"{reverse('projects:corpus', args=corpus)}?q=complaint+1234",
        "A split's documents": f"{reverse('reports:splits', args=corpus)}?show=development",
    }


def report(project_id: int) -> None:
    measuring.measured_now(Run.objects.get(project=project_id))


def timed_report(project_id: int) -> tuple[float | None, float]:
    """The records that a worker's new report counts, and the seconds that it took."""
    Report.objects.filter(run=(run := Run.objects.get(project=project_id))).delete()
    began = time.perf_counter()
    dispatch.enqueue(job := Report.objects.create(run=run))
    headless.wait_for_job(job, "Measuring")
    seconds = time.perf_counter() - began
    return MEASURED.validate_python(job.result).census.count("record").value, seconds


def _annotators(project: Project) -> list[User]:
    return [each.user for each in project.memberships.filter(role=Role.ANNOTATOR).order_by("user")]


def _vacuum() -> None:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
