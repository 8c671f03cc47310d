"""The model server that an administrator configured."""

from functools import cache

from django.conf import settings
from pydantic import BaseModel

from pipeline.config import ModelSpec
from pipeline.llm.chat import Message, Purpose, Request, ServerUnavailable
from pipeline.llm.ollama import ModelInfo, Ollama
from pipeline.verdicts import Cause
from reviewapp.errors import UserError


class _Ready(BaseModel):
    ready: bool


def server() -> Ollama:
    return _server(settings.OLLAMA_HOST, settings.MODEL_TIMEOUT)


def available_models() -> list[ModelInfo]:
    return server().models()


def models_if_up() -> list[ModelInfo] | None:
    try:
        return available_models()
    except ServerUnavailable:
        return None


def proven(name: str, context: int = 4096) -> ModelSpec:
    """A model that the server has, and that has just answered a question in JSON."""
    try:
        found = server().find(name)
        if found is None:
            others = ", ".join(model.name for model in available_models()) or "no models at all"
            raise UserError(f"The model server does not have {name}. It has {others}.")
        spec = server().spec(found, context)
        found_fault = fault(spec)
    except ServerUnavailable as error:
        raise UserError(f"{error} Start it and try again, or run without a model.") from error
    if found_fault:
        raise UserError(found_fault)
    return spec


def fault(model: ModelSpec) -> str:
    """What is wrong with a model's answer to a test question, if anything is."""
    question = Message("user", 'Reply with {"ready": true}.')
    reply = server().chat(Request(model, Purpose.PROBE, (question,), _Ready, max_tokens=32))
    if reply.cause is None:
        return ""
    detail = reply.received[:200] if reply.cause is Cause.SERVER_ERROR else ""
    return f"{model.name} failed a test question: {reply.cause.phrase}. {detail}".strip()


@cache
def _server(host: str, timeout: float) -> Ollama:
    return Ollama(host, timeout)
