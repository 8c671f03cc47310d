"""Standard runs with real language models, in this process. Replies are kept, so a part can resume."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings

from benchmarks.accuracy import tasks
from benchmarks.accuracy.coding import Accuracy, accuracy, config_of, without_labels
from benchmarks.accuracy.tasks import Task
from benchmarks.figures import Figure
from benchmarks.kept import root
from pipeline.config import Config, Example
from pipeline.documents import Annotation, Document
from pipeline.learning.track_records import with_track_records
from pipeline.llm.backends import backend_of
from pipeline.llm.chat import Reply, Request
from pipeline.llm.prompts import current_prompts
from pipeline.measure.matching import Kind
from pipeline.text.spans import extent
from pipeline.text.words import sentences
from reviewapp.coding.freezing import as_example
from reviewapp.demo import task as demo
from reviewapp.runs import model_server
from reviewapp.stack import provisioning
from reviewapp.stack.default_models import STARTERS

ABSTRACTS = 10
_EXAMPLE_SENTENCES = 2


@dataclass
class KeptChat:
    """A reply that is reused counts with the seconds that it first took."""

    seconds: Counter[str] = field(default_factory=Counter)

    def chat(self, request: Request) -> Reply:
        backend = backend_of(request.model.digest)
        key = hashlib.sha256(json.dumps([request.model.digest, backend.body(request)]).encode()).hexdigest()
        if (path := root() / "replies" / key).exists():
            reply = backend.read(request, path.read_text())
        elif (reply := model_server.timed_call(request)[0]).received:
            path.parent.mkdir(exist_ok=True)
            path.write_text(reply.received)
        self.seconds[request.purpose] += reply.server_seconds  # type: ignore[assignment]
        return reply


def config_with(task: Task, reader: str, judge: str) -> Config:
    """As a project has it: the judge also reads second."""
    first, other = (model_server.proven(name) if name else None for name in (reader, judge))
    config = replace(config_of(task), reader=first, second=other, judge=other, prompts=current_prompts())
    if task is tasks.posts():
        examples = tuple(as_example(text, marked) for text, marked in demo.examples().items())
        config = replace(config, guidelines=demo.GUIDELINES, examples=examples)
    else:
        config = replace(
            config, entity="names of diseases, and their abbreviations", examples=_openings(task)
        )
    return with_track_records(config, ())


def _openings(task: Task) -> tuple[Example, ...]:
    def opening(document: Document) -> Example:
        end = sentences(document.text)[_EXAMPLE_SENTENCES - 1][1]
        inside = (each.segments for each in document.annotations or () if extent(each.segments)[1] <= end)
        return as_example(document.text[:end].rstrip(), map(Annotation, inside))

    return tuple(map(opening, task.train[:2]))


def with_models(task: Task, documents: Sequence[Document], config: Config) -> tuple[Accuracy, KeptChat]:
    plain, chat = without_labels(task), KeptChat()
    return accuracy(lambda each: replace(plain(each), config=config, chat=chat), documents), chat


def default_config(task: Task) -> Config:
    return config_with(task, settings.DEFAULT_READER_MODEL, settings.DEFAULT_JUDGE_MODEL)


def posts() -> Iterator[Figure]:
    yield from _against_none(tasks.posts(), tasks.posts().scored, finds_more=True)


def abstracts() -> Iterator[Figure]:
    yield from _against_none(tasks.ncbi(), tasks.ncbi().tuning[:ABSTRACTS], finds_more=False)


def _against_none(task: Task, documents: Sequence[Document], *, finds_more: bool) -> Iterator[Figure]:
    none = accuracy(without_labels(task), documents)
    # Votes and verdicts change no answer, and would take most of the time.
    config = replace(default_config(task), left_out=("voter:model", "judge:model"))
    models, chat = with_models(task, documents, config)
    yield Figure(f"{task.name}, no model: F1", none.exact.f1)
    yield Figure(f"{task.name}, default models: F1", models.exact.f1, at_least=none.exact.f1)
    yield Figure("Gold mentions touched: no model", none.touched)
    yield Figure("With the models", models.touched, at_least=none.touched + 1 if finds_more else None)
    doubtful = [kind for record, kind in models.records if record.mention.doubtful]
    yield Figure("Records: no model", len(none.records))
    yield Figure("With the models", len(models.records))
    yield Figure("Of those, doubtful", len(doubtful))
    yield Figure("Of the doubtful, right", doubtful.count(Kind.RIGHT))
    right, counts = (
        sum(kind is Kind.RIGHT for _, kind in models.records) - doubtful.count(Kind.RIGHT),
        models.exact,
    )
    yield Figure("F1 without the doubtful", 2 * right / (counts.predicted - len(doubtful) + counts.gold))
    yield Figure("Model seconds of reading a document", chat.seconds.total() / len(documents), "s")


def starters() -> Iterator[Figure]:
    """Each as the reader alone. BENCHMARK_MODELS names others that the server has, with commas between."""
    task, names = tasks.posts(), os.environ.get("BENCHMARK_MODELS", ",".join(STARTERS)).split(",")
    provisioning.provide(names)
    none = accuracy(without_labels(task), task.tuning)
    for name in names:
        config = replace(config_with(task, name, ""), left_out=("voter:model",))
        found, chat = with_models(task, task.tuning, config)
        yield Figure(f"{name}: gold mentions added", found.touched - none.touched)
        yield Figure(f"{name}: records added", len(found.records) - len(none.records))
        yield Figure(f"{name}: F1", found.exact.f1)
        yield Figure(f"{name}: model seconds a post", chat.seconds.total() / len(task.tuning), "s")
