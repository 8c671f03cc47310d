"""The test question, which finds out whether a model can be used, and how it must be called."""

from pydantic import BaseModel

from pipeline.config import ModelSpec
from pipeline.llm.chat import Message, Purpose, Reply, Request
from pipeline.llm.server import ModelServer
from pipeline.verdicts import Cause

# It says nothing of JSON, so only a server that enforces the schema passes.
_QUESTION = Message("user", "Are you ready?")
_TOKENS = 64


class _Ready(BaseModel):
    ready: bool


class UnfitModel(Exception):
    pass


def working_spec(server: ModelServer, spec: ModelSpec) -> ModelSpec:
    """Without reasoning where that works, since reasoning is slow."""
    reply = ask(server, spec)
    if not (reply.cause or reply.reasoned):
        return spec
    reasoning = None if reply.cause is Cause.TIMEOUT else server.with_reasoning(spec)
    if reasoning is None:
        if reply.cause:
            raise UnfitModel(failure(spec, reply))
        return spec
    again = ask(server, reasoning)
    if again.cause:
        failures = (failure(spec, each) for each in (reply, again) if each.cause)
        raise UnfitModel(" ".join(dict.fromkeys(failures)))
    return reasoning


def ask(server: ModelServer, spec: ModelSpec) -> Reply:
    return server.chat(Request(spec, Purpose.PROBE, (_QUESTION,), _Ready, max_tokens=_TOKENS))


def failure(spec: ModelSpec, reply: Reply) -> str:
    assert reply.cause
    details = {
        Cause.SERVER_ERROR: reply.received[:200],
        Cause.BAD_JSON: "Its server does not hold it to a JSON schema.",
    }
    return f"{spec.name} failed a test question: {reply.cause.phrase}. {details.get(reply.cause, '')}".strip()
