"""The model servers that an administrator configured."""

import math
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TypeVar

from django.conf import settings

from pipeline.config import ModelSpec
from pipeline.llm import probing
from pipeline.llm.backends import Address
from pipeline.llm.chat import RateLimited, Reply, Request, ServerUnavailable
from pipeline.llm.server import ModelInfo, ModelServer
from pipeline.verdicts import Cause
from reviewapp.errors import UserError
from reviewapp.runs.fleet import Fleet

Result = TypeVar("Result")

_NO_REPLY = (Cause.TIMEOUT, Cause.SERVER_ERROR)
_MOST_WAITS, _LONGEST_WAIT_SECONDS = 3, 30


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
    """A model that a server has, and that has just passed the test question."""
    try:
        models = available_models()
        found = next((model for model in models if model.name in (name, f"{name}:latest")), None)
        if found is None:
            others = ", ".join(model.name for model in models) or "no models at all"
            raise UserError(
                f"The model server does not have {name}. It has {others}. {fleet().absence()}".strip()
            )
        for address in _servers_with(ModelSpec(found.name, found.digest)):
            server = fleet().servers[address]
            try:
                return _patiently(partial(probing.working_spec, server, server.spec(found, context)))
            except probing.UnfitModel as unfit:
                fault = str(unfit)
    except RateLimited as error:
        raise UserError(f"{error} Try again in {math.ceil(error.seconds):,} seconds.") from error
    except ServerUnavailable as error:
        raise UserError(f"{error} Start it and try again, or run without a model.") from error
    raise UserError(fault)


def timed_call(request: Request) -> tuple[Reply, float]:
    """The reply, and its seconds without the wait for a server."""
    return _patiently(partial(_ask_in_turn, request))


def _patiently(call: Callable[[], Result]) -> Result:
    """Sits out a short rate limit. A longer one is an outage, for which the work is put back."""
    for _ in range(_MOST_WAITS):
        try:
            return call()
        except RateLimited as limit:
            if limit.seconds > _LONGEST_WAIT_SECONDS:
                raise
            time.sleep(limit.seconds)
    return call()


def _ask_in_turn(request: Request) -> tuple[Reply, float]:
    """If one server fails, the next is asked."""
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
    if reply.cause in _NO_REPLY and (test := probing.ask(server, request.model)).cause in _NO_REPLY:
        raise ServerUnavailable(probing.failure(request.model, test))
    return reply, seconds


@cache
def _fleet(addresses: tuple[Address, ...], timeout: float) -> Fleet:
    return Fleet(addresses, timeout)
