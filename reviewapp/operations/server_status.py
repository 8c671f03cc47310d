"""How the services, queues and models are, as any web process can see it."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median

from django.conf import settings
from django.db.models import QuerySet

from pipeline.llm.backends import Address
from pipeline.llm.chat import ServerUnavailable
from reviewapp.jobs.dispatch import job_models
from reviewapp.jobs.models import Job
from reviewapp.jobs.worker_queues import WorkerQueue
from reviewapp.runs import model_server
from reviewapp.runs.models import ModelCall
from reviewapp.stack import application, broker
from reviewapp.stack.addresses import without_password

RECENT_CALLS = 500


@dataclass
class Load:
    served: bool
    running: int = 0
    queued: int = 0
    put_back: int = 0
    """Of the queued, those that met a fault or wait for a service."""


@dataclass(frozen=True)
class RecentCalls:
    count: int
    failed: int
    median_seconds: float


def faults() -> dict[str, str]:
    """For each service beside the database, why it does not answer, or nothing."""
    with ThreadPoolExecutor() as pool:
        asked = {
            "redis": pool.submit(broker.fault, settings.CELERY_BROKER_URL),
            "ollama": pool.submit(application.http_fault, f"{settings.OLLAMA_HOST}/api/version"),
            "encoder": pool.submit(application.http_fault, f"{settings.ENCODER_URL}/health"),
            **{without_password(each.url): pool.submit(_fault_of, each) for each in settings.MODEL_SERVERS},
        }
    unset = {} if settings.ENCODER_URL else {"encoder": "ENCODER_URL is not set."}
    return {name: answer.result() for name, answer in asked.items()} | unset


def _fault_of(server: Address) -> str:
    try:
        model_server.fleet().servers[server].models()
    except ServerUnavailable as fault:
        return str(fault)
    return ""


def queues(*, broker_answers: bool) -> dict[str, Load]:
    served = application.served_queues(seconds=1) if broker_answers else set()
    loads = {queue.value: Load(queue in served) for queue in WorkerQueue}
    for model in job_models():
        jobs: QuerySet[Job] = model._default_manager.all()
        for job in jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]):
            load = loads[job.queue]
            if job.state == Job.State.RUNNING:
                load.running += 1
            else:
                load.queued += 1
                load.put_back += bool(job.error)
    return loads


def recent_calls() -> dict[str, RecentCalls]:
    """By model, the last calls that runs made."""
    made = ModelCall.objects.filter(reused=False).order_by("-pk")[:RECENT_CALLS]
    calls = defaultdict(list)
    for model, cause, seconds in made.values_list("model", "cause", "seconds"):
        calls[model].append((bool(cause), seconds))
    return {
        model: RecentCalls(
            len(each), sum(failed for failed, _ in each), median(seconds for _, seconds in each)
        )
        for model, each in calls.items()
    }
