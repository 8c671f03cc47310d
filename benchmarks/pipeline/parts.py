"""The main job: starting up, and a study with the starter models."""

from benchmarks.kept import in_kept_instance
from benchmarks.pipeline import start

PARTS = {
    "start": start.measure,
    "study": in_kept_instance("benchmarks.pipeline.study:measure", models=True),
}
