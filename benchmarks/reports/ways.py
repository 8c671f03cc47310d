"""Three ways of getting the code for a gold span: recall it, name the concept, or pick from the menu.

Gold's own spans are given, so reading plays no part. Each mention costs three calls, at temperature 0.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from django.conf import settings
from pydantic import BaseModel, Field

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.shared.markdown import table
from benchmarks.shared.posts import posts
from benchmarks.shared.studies import default_models, how_many
from pipeline.config import Mode
from pipeline.context import CallFailed, Context, Question
from pipeline.documents import Annotation, Document
from pipeline.linking.menu import menu_of, retrieve
from pipeline.linking.model_pick import ask_model
from pipeline.llm.backends import backend_of
from pipeline.llm.chat import Purpose, Reply, Request
from pipeline.measure.counts import ratio
from pipeline.measure.scoring import score_document
from pipeline.readers.reading import in_context
from pipeline.records import Mention, Menu
from pipeline.text.spans import quote_of
from pipeline.verdicts import Cause
from reviewapp.coding.freezing import freeze
from reviewapp.console import headless
from reviewapp.demo import task
from reviewapp.reports.truth import gold_of
from reviewapp.runs import model_server
from reviewapp.stack.terminal import say
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.index import VectorIndex
from reviewapp.vocabularies.models import Vocabulary

_FRAME = """\
{% import "linking" as linking %}
{% call say("system") %}
You link a mention to a concept of the {{ vocabulary }}. {{ linking.task(config) }}
Reply in JSON. INSTRUCTION
{% endcall %}
{% call say("user") %}
{{ linking.case(sentence, mention) }}
{% endcall %}
"""
PROMPTS = {
    "recall": _FRAME.replace(
        "INSTRUCTION", '"code" is the concept\'s code, HP: and seven digits, or null if you do not know it.'
    ),
    "name": _FRAME.replace("INSTRUCTION", '"name" is the name that the concept has in that vocabulary.'),
}


class _Code(BaseModel):
    code: Annotated[str, Field(max_length=16)] | None


class _Name(BaseModel):
    name: Annotated[str, Field(max_length=80)]


class _Kept:
    """Keeps each reply in a file, so that a second start makes no call twice, and counts the calls."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self.seen: Counter[str] = Counter()

    def chat(self, request: Request) -> Reply:
        server = backend_of(request.model.digest)
        key = hashlib.sha256(json.dumps([request.model.digest, server.body(request)]).encode()).hexdigest()
        if (path := self._folder / key).exists():
            reply = server.read(request, path.read_text(encoding="utf-8"))
        elif (reply := model_server.timed_call(request)[0]).cause not in (
            Cause.TIMEOUT,
            Cause.SERVER_ERROR,
            Cause.TOO_LONG,
        ):
            path.write_text(reply.received, encoding="utf-8")
        unparseable = reply.cause in (Cause.BAD_JSON, Cause.TRUNCATED, Cause.REFUSED)
        self.seen.update(
            calls=1, tokens=reply.prompt_tokens + reply.reply_tokens, unparseable=int(unparseable)
        )
        return reply


def _values(context: Context, mention: Mention) -> dict[str, object]:
    return {"vocabulary": task.VOCABULARY, "sentence": context.sentence_of(mention), "mention": mention}


def _menu(context: Context, words: str) -> Menu:
    return menu_of(retrieve(context, [words])[words])


def _recall(context: Context, mention: Mention) -> str:
    question = Question("recall", _values(context, mention), _Code, max_tokens=32)
    return (context.ask(context.config.reader, Purpose.PICK, question)[0].code or "").strip()


def _name(context: Context, mention: Mention) -> str:
    question = Question("name", _values(context, mention), _Name, max_tokens=48)
    name = context.ask(context.config.reader, Purpose.PICK, question)[0].name.strip()
    return _menu(context, name)[0].code if name else ""


def _pick(context: Context, mention: Mention) -> str:
    """Always the model's pick, even where a run would take an exact name without asking."""
    return ask_model(context, mention, _menu(context, mention.words), Purpose.PICK).code


def _first_line(context: Context, mention: Mention) -> str:
    return _menu(context, mention.words)[0].code


WAYS: dict[str, Callable[[Context, Mention], str]] = {
    "Recall the code from memory": _recall,
    "Name the concept, and look it up": _name,
    "Pick from the menu": _pick,
    "The menu's first line, with no model": _first_line,
}


def measure() -> Iterator[Figure | str]:
    corpus = posts(headless.administrator(), keyed("Benchmark: ways", __name__, default_models()))
    release = Vocabulary.current_in(corpus.project)
    assert release
    assert release.vectors
    options: dict[str, Any] = {
        "use_models": True,
        "use_learner": False,
        "lexicon": True,
        "majority_replaces": False,
    }
    config = freeze(corpus.project, release, mode=Mode.STANDARD, seed=0, **options)
    config = replace(config, prompts={**config.prompts, **PROMPTS})
    vocabulary = loading.vocabulary(release, config.branches)
    index = VectorIndex(release.vectors, loading.encoder_of(release.vectors).encode, config.branches)
    documents = [
        Document(row.key, row.text, gold_of(row)) for row in corpus.documents.order_by("pk")[: how_many()]
    ]
    rows = []
    # One way at a time: its calls share a prefix, which the server keeps.
    for name, way in WAYS.items():
        say(f"{name}...")
        chat = _Kept(Path(settings.HOLDBACK_HOME) / keyed("replies", __name__))
        seen = chat.seen
        for document in documents:
            seen.update(_code(Context(document, config, vocabulary, index, chat=chat), way))
        shares = (
            ("right", "mentions"),
            ("unanswered", "mentions"),
            ("invented", "codes"),
            ("unparseable", "calls"),
        )
        rows.append((name, seen["mentions"], *(ratio(seen[a], seen[b]) for a, b in shares), seen["tokens"]))
    yield f"{len(documents)} posts with model-labelled gold. Model: {config.reader and config.reader.name}."
    columns = (
        "way",
        "mentions",
        "right",
        "no code given",
        "invented, of codes",
        "unparseable, of replies",
        "tokens",
    )
    yield table("Three ways of getting the code", columns, rows)


def _code(context: Context, way: Callable[[Context, Mention], str]) -> dict[str, int]:
    gold = [each for each in context.document.annotations or () if each.codes]
    answers = []
    for each in gold:
        mention = Mention(each.segments, quote_of(context.text, each.segments), frozenset(), each.denied)
        try:
            code = way(context, in_context(context, mention))
        except CallFailed:
            code = ""
        answers.append(Annotation(each.segments, (code,) if code else (), answered=bool(code)))
    codes = [code for answer in answers for code in answer.codes]
    return {
        "mentions": len(gold),
        "right": score_document(answers, gold, context.vocabulary).counts.exact.coded.matched,
        "unanswered": len(gold) - len(codes),
        "codes": len(codes),
        "invented": sum(not context.vocabulary.resolve(code) for code in codes),
    }
