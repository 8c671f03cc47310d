"""What Celery and Postgres add to the pipeline, and to the model server's own time."""

import time
from collections.abc import Iterator

from django.db.models import Sum

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.paths import MEDIC_2012, NCBI_DEVELOP, NCBI_TRAIN
from benchmarks.shared.posts import posts
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.process import process
from reviewapp.accounts.models import User
from reviewapp.coding import services
from reviewapp.console import headless
from reviewapp.console.training import train_on_everything
from reviewapp.projects.models import Corpus, Project
from reviewapp.projects.services import create_project
from reviewapp.runs.models import Run
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.index import VectorIndex

_TAUGHT_ABSTRACTS = 20
_POSTS = 2


def without_a_model() -> Iterator[Figure | str]:
    """Each side is timed on its second pass, when its process has the encoder and the vocabulary."""
    user = headless.administrator()
    corpus = _abstracts(user, "Benchmark: overhead")
    run = [_finished(user, corpus, use_models=False) for _ in range(2)][-1]
    bare = [_bare_seconds(run) for _ in range(2)][-1]
    yield Figure(f"{run.work.count()} abstracts in one process", bare, "s")
    yield Figure("Through Celery and Postgres", _seconds(run), "s")
    yield Figure("Ratio", _seconds(run) / bare, at_most=1.5)

    corpus = _abstracts(user, "Benchmark: overhead with a learner")
    if not corpus.project.learners.exists():
        headless.import_corpus(user, corpus.project, NCBI_TRAIN, as_corrections=True, limit=_TAUGHT_ABSTRACTS)
    train_on_everything(user, corpus.project)
    run = [_finished(user, corpus, use_models=False) for _ in range(2)][-1]
    assert run.config.learner
    yield Figure(
        "Abstracts a second, with the learned reader", run.work.count() / _seconds(run), at_least=7.8
    )


def with_a_model() -> Iterator[Figure | str]:
    user = headless.administrator()
    corpus = posts(user, keyed("Benchmark: overhead with a model", __name__))
    _finished(user, corpus, limit=1)  # The worker loads the encoder and the vocabulary.
    run = _finished(user, corpus, cold=True, limit=_POSTS)
    served = run.calls.aggregate(all=Sum("server_seconds"))["all"]
    yield Figure(f"The model server's own time for {run.calls.count()} calls", served, "s")
    yield Figure("Wall time over that", _seconds(run) / served, at_most=1.15)
    again = _finished(user, corpus, limit=_POSTS)
    yield Figure("Calls made by an unchanged second run", again.calls.filter(reused=False).count(), at_most=0)


def _abstracts(user: User, label: str) -> Corpus:
    name = keyed(label, __name__, MEDIC_2012, NCBI_TRAIN, NCBI_DEVELOP)
    if project := Project.objects.filter(name=name).first():
        return project.corpora.earliest("pk")
    project = create_project(user=user, name=name, entity="diseases")
    vectors = headless.import_vocabulary(user, project, MEDIC_2012).vectors
    assert vectors
    headless.wait_for_job(vectors, "Embedding")
    return headless.import_corpus(user, project, NCBI_DEVELOP)


def _finished(
    user: User, corpus: Corpus, *, use_models: bool = True, cold: bool = False, limit: int | None = None
) -> Run:
    run = services.start_run(user=user, corpus=corpus, use_models=use_models, cold=cold, limit=limit)
    headless.wait_for_run(run)
    return run


def _seconds(run: Run) -> float:
    assert run.finished_at
    return (run.finished_at - run.started_at).total_seconds()


def _bare_seconds(run: Run) -> float:
    documents = [Document(row.key, row.text) for row in run.corpus.documents.all()]
    vocabulary = loading.vocabulary(run.vocabulary)
    index = VectorIndex(run.vectors, loading.encoder_of(run.vectors).encode)
    started = time.perf_counter()
    for document in documents:
        process(Context(document, run.config, vocabulary, index))
    return time.perf_counter() - started
