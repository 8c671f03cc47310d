"""The server's condition in Prometheus's format."""

import os
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from reviewapp.operations import requests, server_status
from reviewapp.runs.models import Run, Work, WorkTally
from reviewapp.tallies import total


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Condition())
    # Under gunicorn each process counts its requests in a file there.
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(requests.SECONDS)
    return generate_latest(registry)


class _Condition(Collector):
    def collect(self) -> Iterator[Metric]:
        faults, calls = server_status.faults(), server_status.recent_calls()
        yield _gauge("service_up", "Whether it answers.", "service", {n: not f for n, f in faults.items()})
        loads = server_status.queues(broker_answers=not faults["redis"])
        for name, field, about in (
            ("queue_served", "served", "Whether a worker takes its jobs."),
            ("jobs_running", "running", "Jobs that a worker holds."),
            ("jobs_queued", "queued", "Jobs that wait for a worker."),
            ("jobs_put_back", "put_back", "Queued jobs that met a fault or wait for a service."),
        ):
            yield _gauge(name, about, "queue", {queue: getattr(each, field) for queue, each in loads.items()})
        for name, field, about in (
            ("model_calls_recent", "count", "Its calls"),
            ("model_calls_failed_recent", "failed", "Its unusable replies"),
            ("model_call_median_seconds", "median_seconds", "Its median call"),
        ):
            values = {model: getattr(each, field) for model, each in calls.items()}
            yield _gauge(name, f"{about} among the last {server_status.RECENT_CALLS} calls.", "model", values)
        left = WorkTally.objects.filter(run__state=Run.State.RUNNING).exclude(
            state__in=[Work.State.DONE, Work.State.FAILED]
        )
        yield GaugeMetricFamily(
            "holdback_documents_left", "Documents that runs have yet to read.", total(left)
        )


def _gauge(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"holdback_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
