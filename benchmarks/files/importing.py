"""Importing a corpus: the time for 100,000 documents, and the memory at ten times that.

The file is a CSV of posts of about 400 characters, each with an id and two columns of metadata. The time
runs from the stored upload to the commit. The import is a process of its own, on a private Postgres.
"""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.files.processes import private_database, step

DOCUMENTS = 100_000


def measure(documents: int = DOCUMENTS, times: int = 10) -> Iterator[Figure]:
    with private_database() as environment:
        step(environment, "benchmarks.files.import_steps", "prepare")
        small = step(environment, "benchmarks.files.import_steps", "posts", documents)
        yield Figure(f"Import of {documents:,} documents", small["seconds"], "s", at_most=60)
        yield Figure("Documents in the corpus", small["stored"], at_least=documents, at_most=documents)
        yield Figure("Size of the file", small["bytes"] / 1e6, "MB")
        yield Figure("Peak memory of the importing process", small["memory"] / 1e6, "MB")
        again = step(environment, "benchmarks.files.import_steps", "posts", documents)
        yield Figure("Import of the same file again", again["seconds"], "s", at_most=60)
        yield Figure("Documents that it added", again["stored"] - small["stored"], at_most=0)
        many = documents * times
        large = step(environment, "benchmarks.files.import_steps", "more posts", many)
        yield Figure(f"Import of {many:,} documents", large["seconds"], "s")
        yield Figure("Documents in the larger corpus", large["stored"], at_least=many, at_most=many)
        growth = large["memory"] / small["memory"]
        yield Figure(f"Peak memory at {many:,}, over that at {documents:,}", growth, "times", at_most=1.2)
