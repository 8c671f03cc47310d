"""What the learner gains from reviewed abstracts, with no language model."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.kept import in_kept_instance
from benchmarks.learning.runs import BC5CDR, NCBI, Task, coded, ncbi_calibrated, scores
from pipeline.formats import Report, read_corpus, read_vocabulary
from pipeline.measure.counts import MatchCounts
from pipeline.vocabulary import Vocabulary


def few() -> Iterator[Figure]:
    for abstracts, target in ((50, 0.68), (200, 0.75)):
        yield from _figures(NCBI, coded(NCBI, abstracts), f"NCBI test, after {abstracts} abstracts", target)


def ncbi() -> Iterator[Figure]:
    # The trust score changes no answer, so this run also serves the certificate's benchmark.
    records = ncbi_calibrated()
    yield from _figures(NCBI, records, "NCBI test, after all abstracts", 0.80, most_minutes=15)
    yield Figure("F1 over pairs of document and concept", _pair_f1(NCBI, records), at_least=0.81)


def bc5cdr() -> Iterator[Figure]:
    yield from _figures(BC5CDR, coded(BC5CDR), "BC5CDR development", 0.78)


def _figures(
    task: Task, records: Path, name: str, target: float, most_minutes: int | None = None
) -> Iterator[Figure]:
    exact = scores(task, records)
    yield Figure(f"{name}: precision", exact["precision"])
    yield Figure(f"{name}: recall", exact["recall"])
    yield Figure(f"{name}: F1, exact span and code", exact["f1"], at_least=target)
    said = re.search(
        r"^Trained on .* in ([\d.]+) seconds", records.with_suffix(".log").read_text(), re.MULTILINE
    )
    minutes = float(said[1]) / 60 if said else None
    yield Figure(f"{name}: training", minutes, "min", at_most=most_minutes)


def _pair_f1(task: Task, records: Path) -> float | None:
    with task.vocabulary.open("rb") as file:
        vocabulary = Vocabulary(read_vocabulary(file, task.vocabulary.name, Report()))
    ours, gold = _pairs(records, vocabulary), _pairs(task.scored, vocabulary)
    return MatchCounts(len(ours & gold), len(ours), len(gold)).f1


def _pairs(path: Path, vocabulary: Vocabulary) -> set[tuple[str, str]]:
    """Every code of every mention counts, and one that the vocabulary lacks stands for itself."""
    with path.open("rb") as file:
        return {
            (document.id, next((concept.code for concept in vocabulary.resolve(code)), code))
            for document in read_corpus(file, path.name, Report())
            for mention in document.annotations or ()
            for code in mention.codes
        }


PARTS = {
    "few": few,
    "ncbi": ncbi,
    "bc5cdr": bc5cdr,
    "replay": in_kept_instance("benchmarks.learning.replay:measure", models=False),
    "held": in_kept_instance("benchmarks.learning.replay:held_records_alone", models=False),
}
