"""`holdback code --no-model` on the NCBI Disease test set, and the menus of its gold spans."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.paths import MEDIC_2012, NCBI_TEST
from pipeline.config import Config
from pipeline.context import Context
from pipeline.documents import Annotation, Document
from pipeline.formats import Report, read_corpus
from pipeline.linking.link import Linker
from pipeline.measure.codes import right_code
from pipeline.readers.reading import in_context
from pipeline.records import Mention
from pipeline.text.spans import quote_of
from reviewapp.runs.models import Run
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.index import VectorIndex


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "records.jsonl"
        holdback(
            "code", NCBI_TEST, "--vocabulary", MEDIC_2012, "--entity", "diseases", "--no-model", "--out", out
        )
        scores = json.loads(holdback("score", out, "--gold", NCBI_TEST, "--vocabulary", MEDIC_2012, "--json"))
    yield Figure("Precision, exact span and code", scores["exact"]["precision"])
    yield Figure("Recall, exact span and code", scores["exact"]["recall"])
    yield Figure("F1, exact span and code", scores["exact"]["f1"], at_least=0.58)
    yield Figure("F1, overlapping span and code", scores["overlap"]["f1"])
    run = Run.objects.latest("pk")
    assert run.finished_at
    yield Figure("The run, through the workers", (run.finished_at - run.started_at).total_seconds(), "s")
    with NCBI_TEST.open("rb") as file:
        hits = [
            hit for document in read_corpus(file, NCBI_TEST.name, Report()) for hit in _on_menu(run, document)
        ]
    yield Figure(
        f"Gold spans ({len(hits)}) with a right concept on the menu", sum(hits) / len(hits), at_least=0.93
    )


def holdback(*arguments: object) -> str:
    command = [sys.executable, "-m", "reviewapp", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def _on_menu(run: Run, document: Document) -> Iterator[bool]:
    vocabulary = loading.vocabulary(run.vocabulary)
    index = VectorIndex(run.vectors, loading.encoder_of(run.vectors).encode)
    context, gold = Context(document, Config("diseases"), vocabulary, index), document.annotations or ()
    mentions = [
        in_context(context, Mention(each.segments, quote_of(document.text, each.segments), frozenset()))
        for each in gold
    ]
    linker = Linker(context, mentions)
    for mention, truth in zip(mentions, gold, strict=True):
        yield any(
            right_code(Annotation((), (line.code,)), truth, vocabulary) for line in linker.menu(mention)
        )
