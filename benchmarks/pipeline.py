"""The main job: starting up, coding without a model, and a study with the starter models."""

from benchmarks import pipeline_start
from benchmarks.kept import in_kept_instance

PARTS = {
    "start": pipeline_start.measure,
    "code": in_kept_instance("pipeline_code", models=False),
    "study": in_kept_instance("pipeline_study", models=True),
}
