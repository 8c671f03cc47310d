"""The main job: starting up, coding without a model, and a study with the starter models."""

from benchmarks.kept import in_kept_instance
from benchmarks.pipeline import start

PARTS = {
    "start": start.measure,
    "code": in_kept_instance("benchmarks.pipeline.code:measure", models=False),
    "study": in_kept_instance("benchmarks.pipeline.study:measure", models=True),
}
