"""Run reports: a real study three times cold, three ways of getting the code, and a very large report.

BENCHMARK_DOCUMENTS says how many of the demo's posts to use.
"""

from benchmarks.kept import in_kept_instance

PARTS = {
    "study": in_kept_instance("benchmarks.reports.study:measure", models=True),
    "ways": in_kept_instance("benchmarks.reports.ways:measure", models=True),
    "large": in_kept_instance("benchmarks.reports.large:measure", models=False),
}
