"""The pipeline by itself, on as many processes as the workers have. It stores nothing."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from threading import Barrier

import django

PROCESSES = 2


def seconds(run_id: int, warming_corpus_id: int) -> float:
    """For the run's documents, with its settings, memory and index, after those of the other corpus."""
    spawning = multiprocessing.get_context("spawn")
    with spawning.Manager() as manager, ProcessPoolExecutor(PROCESSES, spawning) as pool:
        ready = manager.Barrier(PROCESSES)
        shares = [pool.submit(_share, run_id, warming_corpus_id, n, ready) for n in range(PROCESSES)]
        return max(each.result() for each in shares)


def _share(run_id: int, warming_corpus_id: int, number: int, ready: Barrier) -> float:
    threads = str(max(1, len(os.sched_getaffinity(0)) // PROCESSES))
    os.environ.update(OMP_NUM_THREADS=threads, OPENBLAS_NUM_THREADS="1")
    django.setup()
    from pipeline.context import Context
    from pipeline.documents import Document
    from pipeline.process import process_many
    from reviewapp.coding.batches import MOST_BYTES, MOST_DOCUMENTS
    from reviewapp.learning import weights
    from reviewapp.learning.memory import memory_of
    from reviewapp.projects.models import Corpus
    from reviewapp.runs.models import Run
    from reviewapp.tasks import collect_garbage_less_often
    from reviewapp.vocabularies import loading

    collect_garbage_less_often()
    run = Run.objects.get(pk=run_id)
    shared = run.config, loading.vocabulary(run.vocabulary), loading.index(run.vectors), memory_of(run)
    learner = weights.load(run.project, run.config.learner)

    def batches(corpus_id: int) -> list[list[Context]]:
        rows = Corpus.objects.get(pk=corpus_id).documents.order_by("pk")
        contexts = [Context(Document(row.key, row.text), *shared, learner=learner) for row in rows]
        mean_length = sum(len(each.text) for each in contexts) // len(contexts)
        size = max(1, min(MOST_DOCUMENTS, MOST_BYTES // mean_length))
        return [contexts[start : start + size] for start in range(0, len(contexts), size)][number::PROCESSES]

    for batch in batches(warming_corpus_id):
        process_many(batch)
    timed = batches(run.corpus_id)
    ready.wait()
    started = time.perf_counter()
    for batch in timed:
        process_many(batch)
    return time.perf_counter() - started
