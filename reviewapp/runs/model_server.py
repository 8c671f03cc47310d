"""The model servers that an administrator configured."""

import time
from collections.abc import Iterable
from functools import cache

from django.conf import settings
from pydantic import BaseModel

from pipeline.config import ModelSpec
from pipeline.llm.backends import Address
from pipeline.llm.chat import Message, Purpose, Reply, Request, ServerUnavailable
from pipeline.llm.server import ModelInfo, ModelServer
from pipeline.verdicts import Cause
from reviewapp.errors import UserError
from reviewapp.runs.fleet import Fleet


class _Ready(BaseModel):
    ready: bool


def fleet() -> Fleet:
    first = Address(settings.OLLAMA_HOST, concurrency=settings.MODEL_CONCURRENCY)
    return _fleet((first, *settings.MODEL_SERVERS), settings.MODEL_TIMEOUT)


def available_models() -> list[ModelInfo]:
    """Where servers differ on a name, it means the first one's model."""
    by_name = {model.name: model for models in reversed(fleet().models().values()) for model in models}
    return sorted(by_name.values(), key=lambda model: model.name)


def models_if_up() -> list[ModelInfo] | None:
    try:
        return available_models()
    except ServerUnavailable:
        return None


def digests(models: Iterable[ModelSpec]) -> dict[str, str] | None:
    """By name, those of the models that some server has. None if one may be on a server that is away."""
    try:
        require(models := list(models), user="run")
    except ServerUnavailable:
        if fleet().faults:
            return None
    return {model.name: model.digest for model in models if fleet().having(model)}


def require(models: Iterable[ModelSpec], *, user: str) -> None:
    """A run or an experiment goes on only with the weights that it started with."""
    fleet().models()
    for model in models:
        if not fleet().having(model):
            raise ServerUnavailable(
                fleet().absence()
                or f"The model server no longer has the {model.name} that this {user} started with."
            )


def proven(name: str, context: int = 4096) -> ModelSpec:
    """A model that a server has, and that has just answered a question in JSON."""
    try:
        models = available_models()
        found = next((model for model in models if model.name in (name, f"{name}:latest")), None)
        if found is None:
            others = ", ".join(model.name for model in models) or "no models at all"
            raise UserError(
                f"The model server does not have {name}. It has {others}. {fleet().absence()}".strip()
            )
        for address in _servers_with(ModelSpec(found.name, found.digest)):
            spec = fleet().servers[address].spec(found, context)
            if not (fault := _fault(fleet().servers[address], spec)):
                return spec
    except ServerUnavailable as error:
        raise UserError(f"{error} Start it and try again, or run without a model.") from error
    raise UserError(fault)


def timed_call(request: Request) -> tuple[Reply, float]:
    """The reply, and its seconds without the wait for a server. If one fails, the next is asked."""
    untried = _servers_with(request.model)
    while True:
        with fleet().room_on(untried) as (address, server):
            try:
                return _timed(server, request)
            except ServerUnavailable:
                fleet().rest(address)
                untried.remove(address)
                if not untried:
                    raise


def _servers_with(model: ModelSpec) -> list[Address]:
    if found := fleet().having(model):
        return found
    raise ServerUnavailable(fleet().absence() or f"The model server no longer has {model.name}.")


def _timed(server: ModelServer, request: Request) -> tuple[Reply, float]:
    started = time.monotonic()
    reply = server.chat(request)
    seconds = time.monotonic() - started
    # If even a test question fails, the fault is the server's and not this call's.
    if reply.cause in (Cause.TIMEOUT, Cause.SERVER_ERROR) and (fault := _fault(server, request.model)):
        raise ServerUnavailable(fault)
    return reply, seconds


def _fault(server: ModelServer, model: ModelSpec) -> str:
    """What is wrong with a model's answer to a test question, if anything is."""
    question = Message("user", 'Reply with {"ready": true}.')
    reply = server.chat(Request(model, Purpose.PROBE, (question,), _Ready, max_tokens=32))
    if reply.cause is None:
        return ""
    detail = reply.received[:200] if reply.cause is Cause.SERVER_ERROR else ""
    return f"{model.name} failed a test question: {reply.cause.phrase}. {detail}".strip()


@cache
def _fleet(addresses: tuple[Address, ...], timeout: float) -> Fleet:
    return Fleet(addresses, timeout)
