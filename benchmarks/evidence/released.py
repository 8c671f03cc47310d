"""The model server's seconds for abstracts in standard mode, here and under release 0.1.0."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple

from django.conf import settings

from benchmarks.accuracy import tasks
from benchmarks.accuracy.retrieval import index_of
from benchmarks.evidence.models import default_config, with_models
from benchmarks.figures import Figure
from benchmarks.paths import CHECKOUT
from pipeline.config import Config
from pipeline.documents import Document
from reviewapp.stack import provisioning

_RELEASE, _ITS_MODELS = "e6a2fab", ("smollm2-instruct:1.7b", "smollm2-instruct:360m")
# It runs in that release's code, and asks this process for its menus.
_THERE = """
import json, sys
from pydantic import TypeAdapter
from pipeline.config import Config, Example
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.formats import Report, read_vocabulary
from pipeline.llm.ollama import Ollama
from pipeline.llm.prompts import current_prompts
from pipeline.process import process
from pipeline.records import MenuLine
from pipeline.vocabulary import Vocabulary

class Outside:
    seconds = 0.0
    def nearest(self, texts, count):
        print(json.dumps([list(texts), count]), flush=True)
        return [tuple(MenuLine(*line) for line in menu) for menu in json.loads(input())]
    def chat(self, request):
        reply = server.chat(request)
        self.seconds += reply.server_seconds
        return reply

job, outside = json.loads(input()), Outside()
server = Ollama(job["server"], 600)
reader, judge = (server.spec({m.name: m for m in server.models()}[name], 4096) for name in job["models"])
examples = TypeAdapter(tuple[Example, ...]).validate_python(job["examples"])
config = Config(
    job["entity"], examples=examples, reader=reader, second=judge, judge=judge, prompts=current_prompts()
)
with open(job["vocabulary"], "rb") as file:
    vocabulary = Vocabulary(read_vocabulary(file, job["vocabulary"], Report()))
for text in job["texts"]:
    process(Context(Document("abstract", text), config, vocabulary, outside, chat=outside))
print(outside.seconds)
"""


def seconds() -> Iterator[Figure]:
    """The first NCBI develop abstract, with each side's own default models."""
    task = tasks.ncbi()
    documents, config = task.tuning[:1], default_config(task)
    provisioning.provide(_ITS_MODELS)
    now, then = with_models(task, documents, config)[1].seconds.total(), _released(documents, config)
    yield Figure("Model seconds under release 0.1.0", then, "s")
    yield Figure("Model seconds now", now, "s")
    yield Figure("Share", now / then, at_most=0.2)


def _released(documents: Sequence[Document], config: Config) -> float:
    task = tasks.ncbi()
    job = {
        "server": settings.OLLAMA_HOST,
        "models": _ITS_MODELS,
        "entity": config.entity,
        "examples": list(map(asdict, config.examples)),
        "vocabulary": str(task.vocabulary_file),
        "texts": [each.text for each in documents],
    }
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _RELEASE, "pipeline"], cwd=CHECKOUT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [sys.executable, "-c", _THERE], cwd=folder, stdin=pipe, stdout=pipe, text=True
        ) as there:
            assert there.stdin
            assert there.stdout
            print(json.dumps(job), file=there.stdin, flush=True)
            while isinstance(said := json.loads(there.stdout.readline()), list):
                menus = index_of(task.vocabulary, adapted=False).nearest(*said)
                print(json.dumps([list(map(astuple, menu)) for menu in menus]), file=there.stdin, flush=True)
    return float(said)
