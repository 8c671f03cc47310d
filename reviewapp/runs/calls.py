"""Every model call of a run goes through here, to be stored, or answered from one that was."""

import hashlib
import json

from pipeline.llm.backends import backend_of
from pipeline.llm.chat import Reply, Request
from pipeline.verdicts import Cause
from reviewapp.runs import model_server
from reviewapp.runs.models import ModelCall, Run, Work

# These say nothing of the model's answer, so the call is worth making again.
_PASSING = (Cause.TIMEOUT, Cause.SERVER_ERROR, Cause.TOO_LONG)


class Cancelled(Exception):
    pass


class RecordedChat:
    def __init__(self, work: Work) -> None:
        self._run, self._document = work.run, work.document

    def chat(self, request: Request) -> Reply:
        if not Run.objects.filter(pk=self._run.pk, state=Run.State.RUNNING).exists():
            raise Cancelled
        backend = backend_of(request.model.digest)
        sent = backend.body(request)
        key = hashlib.sha256(json.dumps([request.model.digest, sent]).encode()).hexdigest()
        stored = ModelCall.objects.filter(key=key).exclude(cause__in=_PASSING).defer("sent")
        # A document that was interrupted picks up where it was, in a cold run too.
        if own := stored.filter(run=self._run, document=self._document).first():
            return backend.read(request, own.received)
        good = stored.filter(run__project=self._run.project_id, cause="")
        earlier = None if self._run.cold else good.first()
        if earlier:
            reply, seconds = backend.read(request, earlier.received), earlier.seconds
        else:
            reply, seconds = model_server.timed_call(request)
        ModelCall.objects.create(
            run=self._run,
            document=self._document,
            purpose=request.purpose,
            model=request.model.name,
            digest=request.model.digest,
            key=key,
            sent=sent,
            received=reply.received.replace("\0", "\ufffd"),
            cause=reply.cause or "",
            prompt_tokens=reply.prompt_tokens,
            reply_tokens=reply.reply_tokens,
            seconds=seconds,
            server_seconds=reply.server_seconds,
            reused=earlier is not None,
        )
        return reply
