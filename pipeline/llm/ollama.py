"""The Ollama back end."""

import math
import re
from dataclasses import replace
from typing import Any, TypeVar

import httpx
import ollama
from pydantic import BaseModel, ValidationError

from pipeline.config import ModelSpec
from pipeline.llm.chat import Reply, ReplyToken, Request, ServerUnavailable, fault_in
from pipeline.llm.server import LISTING_SECONDS, NOT_ANSWERING, THINKING_TOKENS, ModelInfo, ModelServer
from pipeline.llm.shapes import messages_with_shape
from pipeline.verdicts import Cause

Shape = TypeVar("Shape", bound=BaseModel)

_GPT_OSS = "gptoss"
# A model that Ollama has converted for llama.cpp has that project's name for its family.
_FAMILIES = {"gpt-oss": _GPT_OSS}
# Ollama lists a converted model a second time under such a name, for a downgrade to find.
_ROLLBACK_NAME = re.compile(r"llamacpp:[0-9a-f]{64}")
_THINK_FLAGS = {"off": False, "on": True}


class _Details(BaseModel):
    family: str = ""
    parameter_size: str = ""
    runner: str = ""


class _Listed(BaseModel):
    model: str
    digest: str
    details: _Details = _Details()


class _Listing(BaseModel):
    models: list[_Listed] | None


class _Shown(BaseModel):
    capabilities: list[str] | None = None


class Ollama(ModelServer):
    # The `ollama` client cannot send `truncate` or `shift`, and hides the runner and the body received.
    chat_path = "/api/chat"

    def models(self) -> list[ModelInfo]:
        listed = self._look_up(_Listing, "GET", "/api/tags").models or []
        return [
            ModelInfo(
                each.model,
                _FAMILIES.get(each.details.family, each.details.family),
                each.digest,
                each.details.parameter_size,
                each.details.runner,
            )
            for each in sorted(listed, key=lambda each: each.model)
            if not _ROLLBACK_NAME.fullmatch(each.model)
        ]

    def spec(self, model: ModelInfo, context: int) -> ModelSpec:
        """Asking a model that cannot think to think, or not to, is an error."""
        shown = self._look_up(_Shown, "POST", "/api/show", {"model": model.name})
        spec = ModelSpec(
            model.name,
            model.digest,
            model.family,
            context=context,
            runner=model.runner,
            size=model.parameter_size,
        )
        if "thinking" not in (shown.capabilities or ()):
            return spec
        # gpt-oss takes an effort, and cannot be switched off.
        return _thinking(spec, "low") if model.family == _GPT_OSS else replace(spec, think="off")

    @staticmethod
    def with_reasoning(spec: ModelSpec) -> ModelSpec | None:
        """Before 0.31.2, Ollama applies the schema of most thinking models only once they have thought."""
        return _thinking(spec, "on") if spec.think == "off" else None

    def _look_up(self, shape: type[Shape], method: str, path: str, body: object = None) -> Shape:
        try:
            response = self._http.request(method, path, json=body, timeout=LISTING_SECONDS)
            return shape.model_validate_json(response.raise_for_status().content)
        except (httpx.HTTPError, ValidationError) as error:
            raise ServerUnavailable(NOT_ANSWERING) from error

    @staticmethod
    def body(request: Request) -> dict[str, Any]:
        think, schema = request.model.think, request.shape.model_json_schema()
        body: dict[str, Any] = {
            "model": request.model.name,
            "messages": messages_with_shape(request, schema),
            "format": schema,
            "stream": False,
            # Otherwise a prompt that does not fit is cut silently.
            "truncate": False,
            "shift": False,
            "options": {
                "num_ctx": request.model.context,
                "num_predict": request.max_tokens + (0 if think in ("", "off") else THINKING_TOKENS),
                "temperature": request.temperature,
                "seed": request.seed,
                # A quote repeats the text, and a list repeats its keys.
                "repeat_penalty": 1.0,
            },
        }
        if think:
            body["think"] = _THINK_FLAGS.get(think, think)
        if request.probabilities:
            body |= {"logprobs": True, "top_logprobs": 20}
        return body

    @staticmethod
    def read(request: Request, received: str) -> Reply:
        try:
            response = ollama.ChatResponse.model_validate_json(received)
        except ValidationError:
            return Reply(cause=Cause.SERVER_ERROR, received=received)
        content = response.message.content or ""
        finished = response.done and response.done_reason == "stop"
        return Reply(
            content=content,
            cause=fault_in(content, request.shape) if finished else Cause.TRUNCATED,
            tokens=tuple(
                ReplyToken(
                    place.token,
                    tuple((each.token, math.exp(each.logprob)) for each in place.top_logprobs or ()),
                )
                for place in response.logprobs or ()
            ),
            prompt_tokens=response.prompt_eval_count or 0,
            reply_tokens=response.eval_count or 0,
            server_seconds=(response.total_duration or 0) / 1e9,
            received=received,
            reasoned=bool(response.message.thinking),
        )

    @staticmethod
    def content_of(received: str) -> str:
        try:
            return ollama.ChatResponse.model_validate_json(received).message.content or ""
        except ValidationError:
            return received


def _thinking(spec: ModelSpec, think: str) -> ModelSpec:
    return replace(spec, think=think, context=spec.context + 2 * THINKING_TOKENS)
