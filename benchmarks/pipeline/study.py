"""Starter models on the shortest NCBI Disease develop abstracts, with every layer on every record.

BENCHMARK_DOCUMENTS says how many, up to ten.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.paths import MEDIC_2012, NCBI_DEVELOP, NCBI_TRAIN
from benchmarks.shared import studies
from pipeline.documents import Annotation
from pipeline.formats import Report, native, read_corpus
from pipeline.text.spans import extent
from pipeline.text.words import sentences
from reviewapp.accounts.models import User
from reviewapp.console import headless
from reviewapp.projects.examples import save_example
from reviewapp.projects.models import Project
from reviewapp.projects.services import create_project

_ABSTRACTS = 10
_EXAMPLE_SENTENCES = 2


def measure() -> Iterator[Figure | str]:
    user = headless.administrator()
    name = keyed(
        "Benchmark: abstracts", __name__, studies.default_models(), MEDIC_2012, NCBI_TRAIN, NCBI_DEVELOP
    )
    project = Project.objects.filter(name=name).first() or _project(user, name)
    vocabulary = headless.import_vocabulary(user, project, MEDIC_2012)
    if (vectors := vocabulary.vectors) and not vectors.ready:
        headless.wait_for_job(vectors, "Embedding the vocabulary's names")
    with NCBI_DEVELOP.open("rb") as file, tempfile.TemporaryDirectory() as folder:
        # Ten of ordinary length would take hours on two cores.
        shortest = sorted(read_corpus(file, NCBI_DEVELOP.name, Report()), key=lambda each: len(each.text))
        path = Path(folder) / "shortest.jsonl"
        path.write_text("\n".join(map(native.document_line, shortest[:_ABSTRACTS])), encoding="utf-8")
        corpus = headless.import_corpus(user, project, path)
    run = studies.studied(user, corpus, studies.how_many())
    yield from studies.tables(run)
    assert run.finished_at
    yield Figure(
        "The run, from its start to its end", (run.finished_at - run.started_at).total_seconds() / 60, "min"
    )


def _project(user: User, name: str) -> Project:
    """Its worked examples are the openings of the first two training abstracts."""
    project = create_project(user=user, name=name, entity="names of diseases, and their abbreviations")
    with NCBI_TRAIN.open("rb") as file:
        for document, _ in zip(read_corpus(file, NCBI_TRAIN.name, Report()), range(2), strict=False):
            end = sentences(document.text)[_EXAMPLE_SENTENCES - 1][1]
            inside = (each.segments for each in document.annotations or () if extent(each.segments)[1] <= end)
            text, mentions = document.text[:end].rstrip(), [Annotation(segments) for segments in inside]
            save_example(user=user, project=project, text=text, mentions=mentions)
    return project
