"""The Ollama back end."""

import math
from dataclasses import asdict, replace
from typing import Any

import httpx
import ollama
from pydantic import ValidationError

from pipeline.config import ModelSpec
from pipeline.llm.chat import Reply, Request, ServerUnavailable, Token, fault_in
from pipeline.llm.server import LISTING_SECONDS, NOT_ANSWERING, ModelInfo, ModelServer
from pipeline.verdicts import Cause

_THINKING_TOKENS = 2048


class Ollama(ModelServer):
    # The `ollama` client cannot send `truncate` or `shift`, and hides the body that was received.
    chat_path = "/api/chat"

    def __init__(self, url: str, timeout: float) -> None:
        super().__init__(url, timeout)
        self._catalogue = ollama.Client(url, timeout=LISTING_SECONDS, **self._direct)

    def models(self) -> list[ModelInfo]:
        try:
            listed = self._catalogue.list().models
        except (ConnectionError, httpx.TransportError, ollama.ResponseError, ValueError) as error:
            raise ServerUnavailable(NOT_ANSWERING) from error
        return sorted(
            (
                ModelInfo(
                    each.model,
                    each.details.family or "",
                    each.digest or "",
                    each.details.parameter_size or "",
                )
                for each in listed
                if each.model and each.details
            ),
            key=lambda model: model.name,
        )

    def spec(self, model: ModelInfo, context: int) -> ModelSpec:
        """Asking a model that cannot think to think, or not to, is an error."""
        try:
            thinks = "thinking" in (self._catalogue.show(model.name).capabilities or ())
        except (ConnectionError, httpx.TransportError, ollama.ResponseError) as error:
            raise ServerUnavailable(NOT_ANSWERING) from error
        spec = ModelSpec(model.name, model.digest, model.family, context=context)
        if thinks and model.family == "gptoss":  # It takes an effort, and cannot be switched off.
            return replace(spec, think="low", context=context + 2 * _THINKING_TOKENS)
        return replace(spec, think="off") if thinks else spec

    @staticmethod
    def body(request: Request) -> dict[str, Any]:
        think = request.model.think
        body: dict[str, Any] = {
            "model": request.model.name,
            "messages": [asdict(message) for message in request.messages],
            "format": request.shape.model_json_schema(),
            "stream": False,
            # Otherwise a prompt that does not fit is cut silently.
            "truncate": False,
            "shift": False,
            "options": {
                "num_ctx": request.model.context,
                "num_predict": request.max_tokens + (0 if think in ("", "off") else _THINKING_TOKENS),
                "temperature": request.temperature,
                "seed": request.seed,
                # A quote repeats the text, and a list repeats its keys.
                "repeat_penalty": 1.0,
            },
        }
        if think:
            body["think"] = False if think == "off" else think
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
                Token(
                    place.token,
                    tuple((each.token, math.exp(each.logprob)) for each in place.top_logprobs or ()),
                )
                for place in response.logprobs or ()
            ),
            prompt_tokens=response.prompt_eval_count or 0,
            reply_tokens=response.eval_count or 0,
            server_seconds=(response.total_duration or 0) / 1e9,
            received=received,
        )

    @staticmethod
    def content_of(received: str) -> str:
        try:
            return ollama.ChatResponse.model_validate_json(received).message.content or ""
        except ValidationError:
            return received
