"""Exporting the correction set: the time for 100,000 corrections, and the memory at ten times that.

Each correction is as heavy as the desk makes one: a record with a menu of 20 lines and every verdict,
and a decision with the menu that was shown. The export is a process of its own, on a private Postgres.
"""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.files.processes import private_database, step

CORRECTIONS = 100_000


def measure(corrections: int = CORRECTIONS, times: int = 10) -> Iterator[Figure]:
    with private_database() as environment:
        step(environment, "benchmarks.files.export_steps", "fill", corrections)
        small = step(environment, "benchmarks.files.export_steps", "export")
        yield Figure(f"Export of {corrections:,} corrections", small["seconds"], "s", at_most=30)
        yield Figure("Corrections in the file", small["written"], at_least=corrections, at_most=corrections)
        yield Figure("Size of the file", small["bytes"] / 1e6, "MB")
        yield Figure("Peak memory of the exporting process", small["memory"] / 1e6, "MB")
        many = corrections * times
        step(environment, "benchmarks.files.export_steps", "fill", many)
        large = step(environment, "benchmarks.files.export_steps", "export")
        yield Figure(f"Export of {many:,} corrections", large["seconds"], "s")
        yield Figure("Corrections in the larger file", large["written"], at_least=many, at_most=many)
        growth = large["memory"] / small["memory"]
        yield Figure(f"Peak memory at {many:,}, over that at {corrections:,}", growth, "times", at_most=1.2)
