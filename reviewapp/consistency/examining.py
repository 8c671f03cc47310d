"""A worker's job: the calls of one batch, each stored as it ends."""

import time
from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from pipeline.config import Config
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.formats.source import storable
from pipeline.linking.menu import menu_of, retrieve
from pipeline.llm.backends import backend_of
from pipeline.llm.chat import Reply, Request, ServerUnavailable
from pipeline.measure.consistency.asking import Examination, Turn
from pipeline.measure.consistency.results import Concepts
from pipeline.verdicts import Cause
from reviewapp.consistency import scheduling
from reviewapp.consistency.models import EVIDENCE, Batch, Call, Experiment
from reviewapp.jobs.models import LeaseLost
from reviewapp.jobs.worker import Postponed
from reviewapp.runs import model_server
from reviewapp.vocabularies import loading

# After this long a batch lets other work use the model server, which may cost it its cached text.
TURN_SECONDS = 180.0


class _Interrupted(Exception):
    pass


def examine(batch: Batch) -> None:
    experiment, design = batch.experiment, batch.experiment.design
    cell = design.cells[batch.cell]
    running = Experiment.objects.filter(pk=experiment.pk, state=Experiment.State.RUNNING)
    try:
        if experiment.state != Experiment.State.RUNNING:
            raise _Interrupted
        model_server.require([cell.model], user="experiment")
        running.exclude(trouble="").update(trouble="")
        evidence = Examination(design, cell, design.texts[batch.text]).run(_Recorder(batch))
    except _Interrupted:
        scheduling.set_aside(batch)
        return
    except ServerUnavailable as reason:
        running.update(trouble=str(reason))
        raise Postponed(str(reason)) from reason
    concepts = _concepts(experiment, [item for survey in evidence.lists for item in survey])
    with transaction.atomic():
        scheduling.lock(experiment)
        batch.finish(evidence=EVIDENCE.dump_python(evidence, mode="json"), concepts=concepts)


class _Recorder:
    """Makes and stores a batch's calls. It reuses no other call, since that would inflate the agreement."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        calls = batch.calls.only("batch", "item", "trial", "attempt", "content", "cause")
        self._stored = {Turn(call.item, call.trial, call.attempt): call for call in calls}
        self._turns = 0
        self._until: float | None = None

    def reply(self, turn: Turn, request: Request) -> Reply:
        call = self._stored.get(turn) or self._make(turn, request)
        self._turns += 1
        self._batch.progress = max(self._batch.progress, self._turns)
        return Reply(call.content, Cause(call.cause) if call.cause else None)

    def expect(self, calls: int) -> None:
        self._batch.total = self._turns + calls

    def _make(self, turn: Turn, request: Request) -> Call:
        batch = self._batch
        if not batch.update_leased(progress=batch.progress, total=batch.total):
            raise LeaseLost
        if not Experiment.objects.filter(pk=batch.experiment_id, state=Experiment.State.RUNNING).exists():
            raise _Interrupted
        if self._until is None:
            self._until = time.monotonic() + TURN_SECONDS
        elif time.monotonic() >= self._until:
            raise _Interrupted
        reply, seconds = model_server.timed_call(request)
        outcome = {
            "sent": backend_of(request.model.digest).body(request),
            "received": storable(reply.received),
            "content": storable(reply.content),
            "cause": reply.cause or "",
            "prompt_tokens": reply.prompt_tokens,
            "reply_tokens": reply.reply_tokens,
            "seconds": seconds,
        }
        return batch.calls.get_or_create(**asdict(turn), defaults=outcome)[0]


def _concepts(experiment: Experiment, items: Sequence[str]) -> Concepts | None:
    """Each item's first menu line, as a run without a model would link it."""
    if (vectors := experiment.vectors) is None:
        return None
    branches = tuple(experiment.branches)
    index = loading.index(vectors, branches)
    vocabulary = loading.vocabulary(vectors.vocabulary, branches, ())
    context = Context(Document(id="", text=""), Config(entity="", branches=branches), vocabulary, index)
    found = {item: menu_of(lines) for item, lines in retrieve(context, items).items()}
    return {item: (menu[0].code, menu[0].name) for item, menu in found.items() if menu}
