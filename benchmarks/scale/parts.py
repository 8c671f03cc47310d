"""Speed at size: a large vocabulary, a million records, the platform's overhead, and more workers."""

from benchmarks.kept import in_kept_instance
from benchmarks.scale import desk, fairness, idle, workers

PARTS = {
    "vocabulary": in_kept_instance("benchmarks.scale.vocabulary:measure", models=False),
    "step": desk.one_annotator,
    "memory": desk.memory,
    "pages": desk.pages,
    "crowd": desk.crowd,
    "lines": in_kept_instance("benchmarks.scale.throughput:lines", models=False),
    "abstracts": in_kept_instance("benchmarks.scale.throughput:abstracts", models=False),
    "runs": in_kept_instance("benchmarks.scale.throughput:eight_runs", models=False),
    "starting": in_kept_instance("benchmarks.scale.throughput:starting", models=False),
    "model": in_kept_instance("benchmarks.scale.overhead:with_a_model", models=True),
    "workers": workers.measure,
    "idle": idle.measure,
    "fairness": fairness.measure,
    "report": desk.report,
}
