"""The public tasks: which documents are for tuning and learning, and which are only scored."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from benchmarks import paths
from pipeline.documents import Document
from pipeline.formats import Report, read_corpus, read_vocabulary
from pipeline.vocabulary import Concept, Vocabulary
from reviewapp.demo import task as demo


@dataclass(frozen=True)
class Task:
    name: str
    entity: str
    vocabulary_file: Path
    train: list[Document]
    tuning: list[Document]
    scored: list[Document]
    branches: tuple[str, ...] = ()
    weight: float = 1
    """Of each tuning document, when the weights for coding with no labels are fitted."""

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(concepts(self.vocabulary_file), self.branches)


@cache
def concepts(path: Path) -> tuple[Concept, ...]:
    with path.open("rb") as file:
        return tuple(read_vocabulary(file, path.name, Report()))


def _documents(path: Path, label: str = "") -> list[Document]:
    with path.open("rb") as file:
        return list(read_corpus(file, path.name, Report(), label=label))


@cache
def ncbi() -> Task:
    train = _documents(paths.NCBI_TRAIN)
    tuning = _documents(paths.NCBI_DEVELOP) + train[:100]
    return Task("NCBI", "diseases", paths.MEDIC_2012, train, tuning, _documents(paths.NCBI_TEST))


@cache
def bc5cdr() -> Task:
    train, scored = (_documents(each, "Disease") for each in (paths.BC5CDR_TRAIN, paths.BC5CDR_DEVELOP))
    return Task("BC5CDR", "diseases", paths.MEDIC_2017, train, train[:200], scored)


@cache
def places() -> Task:
    train = _documents(paths.PLACES_TRAIN)
    return Task("Places", "place names", paths.PLACES, train, train, _documents(paths.PLACES_DEVELOP))


@cache
def posts() -> Task:
    every = _documents(demo.POSTS)
    return Task("Demo posts", demo.ENTITY, paths.HPO, [], every[:20], every[20:], (demo.BRANCH,), weight=12)


def every_task() -> list[Task]:
    return [ncbi(), bc5cdr(), places(), posts()]
