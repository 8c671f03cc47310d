"""A study of abstracts with the starter models."""

from benchmarks.kept import in_kept_instance

PARTS = {"study": in_kept_instance("benchmarks.pipeline.study:measure", models=True)}
