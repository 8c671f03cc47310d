"""A vocabulary of 227,554 names: MEDIC and HPO, and variants of their concepts as near misses."""

import csv
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from uuid import uuid4

import numpy as np
from django.db import connection

from benchmarks.figures import Figure
from benchmarks.paths import HPO, MEDIC_2012, NCBI_DEVELOP
from pipeline.config import MENU_LINES
from pipeline.documents import Annotation
from pipeline.formats import Report, read_corpus, read_vocabulary
from pipeline.measure.codes import right_code
from pipeline.records import Menu
from pipeline.text.spans import quote_of
from pipeline.text.wording import wording
from pipeline.vocabulary import Concept, Vocabulary
from reviewapp.console import headless
from reviewapp.erasure.services import request_erasure
from reviewapp.projects.services import create_project
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.index import VectorIndex

NAMES = 227_554
_VARIANTS = ("History of {}", "{}, in remission")


def measure() -> Iterator[Figure | str]:
    user, medic = headless.administrator(), _concepts(MEDIC_2012)
    project = create_project(user=user, name="Benchmark: a large vocabulary", entity="diseases")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        _write(path, [*medic, *_concepts(HPO)])
        started = time.monotonic()
        vectors = headless.import_vocabulary(user, project, path).vectors
    assert vectors
    headless.wait_for_job(vectors, "Embedding")
    yield Figure("From upload to usable", (time.monotonic() - started) / 60, "min", at_most=8)
    yield Figure("Names encoded", vectors.total - vectors.reused, at_least=NAMES)

    with NCBI_DEVELOP.open("rb") as file:
        documents = list(read_corpus(file, NCBI_DEVELOP.name, Report()))
    gold = [(quote_of(d.text, a.segments), a) for d in documents for a in d.annotations or ()]
    words, encode = list(dict.fromkeys(quote for quote, _ in gold)), loading.encoder_of(vectors).encode
    encoded = dict(zip(words, encode(words), strict=True))
    index = VectorIndex(vectors, lambda texts: np.stack([encoded[each] for each in texts]))
    found, times = _menus(index, words)
    yield Figure(f"A menu, median of {len(words)} wordings", float(np.median(times)), "ms")
    yield Figure("A menu, p95", float(np.percentile(times, 95)), "ms", at_most=10)
    _, times = _menus(VectorIndex(vectors, encode), words)
    yield Figure("A menu, with its words encoded alone, p95", float(np.percentile(times, 95)), "ms")
    yield Figure("Concepts on the shortest menu", min(map(len, found.values())), at_least=MENU_LINES)
    with connection.cursor() as cursor:
        cursor.execute("SET enable_indexscan = off")
        exact, _ = _menus(index, words)
        cursor.execute("RESET enable_indexscan")
    ours, best = (_on_menu(gold, menus, Vocabulary(medic)) for menus in (found, exact))
    yield Figure("Gold concept on the menu, by exact search", best, "%")
    yield Figure("Gold concept on the menu", ours, "%", at_least=best - 1)
    request_erasure(user=user, target=project)


def _concepts(path: Path) -> list[Concept]:
    with path.open("rb") as file:
        return list(Vocabulary(read_vocabulary(file, path.name, Report())).usable)


def _write(path: Path, concepts: Sequence[Concept]) -> None:
    rows = [(c.code, name) for c in concepts for name in {wording(name): name for name in c.names}.values()]
    # The variants' codes are new each time, or the vectors of an earlier run's file would be copied.
    new = uuid4().hex[:6]
    variants = [
        (f"{new}{n}:{code}", pattern.format(name))
        for (n, pattern), (code, name) in product(enumerate(_VARIANTS), rows)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("code", "name"), *(rows + variants)[:NAMES]])


def _menus(index: VectorIndex, words: Sequence[str]) -> tuple[dict[str, Menu], list[float]]:
    menus, times = {}, []
    for each in words:
        started = time.perf_counter()
        [menus[each]] = index.nearest([each], MENU_LINES)
        times.append((time.perf_counter() - started) * 1000)
    return menus, times


def _on_menu(gold: Sequence[tuple[str, Annotation]], menus: dict[str, Menu], vocabulary: Vocabulary) -> float:
    hits = [
        any(right_code(Annotation((), (line.code,)), truth, vocabulary) for line in menus[quote])
        for quote, truth in gold
    ]
    return 100 * sum(hits) / len(hits)
