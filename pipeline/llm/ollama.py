"""The Ollama back end."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import httpx
import ollama
from pydantic import ValidationError

from pipeline.config import ModelSpec
from pipeline.llm.chat import Reply, Request, ServerUnavailable, Token, fault_in
from pipeline.verdicts import Cause

_THINKING_TOKENS = 2048
_LISTING_SECONDS = 5
_NOT_ANSWERING = "The model server is not answering."


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    family: str
    digest: str
    parameter_size: str


class Ollama:
    def __init__(self, host: str, timeout: float) -> None:
        self._catalogue = ollama.Client(host, timeout=_LISTING_SECONDS)
        # The `ollama` client cannot send `truncate` or `shift`, and hides the body that was received.
        self._http = httpx.Client(base_url=host, timeout=httpx.Timeout(timeout, connect=_LISTING_SECONDS))

    def models(self) -> list[ModelInfo]:
        try:
            listed = self._catalogue.list().models
        except (ConnectionError, httpx.TransportError, ollama.ResponseError, ValueError) as error:
            raise ServerUnavailable(_NOT_ANSWERING) from error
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

    def find(self, name: str) -> ModelInfo | None:
        return next((model for model in self.models() if model.name in (name, f"{name}:latest")), None)

    def spec(self, model: ModelInfo, context: int) -> ModelSpec:
        """How to call a model. Asking one that cannot think to think, or not to, is an error."""
        try:
            thinks = "thinking" in (self._catalogue.show(model.name).capabilities or ())
        except (ConnectionError, httpx.TransportError, ollama.ResponseError) as error:
            raise ServerUnavailable(_NOT_ANSWERING) from error
        spec = ModelSpec(model.name, model.digest, model.family, context=context)
        if thinks and model.family == "gptoss":  # It takes an effort, and cannot be switched off.
            return replace(spec, think="low", context=context + 2 * _THINKING_TOKENS)
        return replace(spec, think="off") if thinks else spec

    def body(self, request: Request) -> dict[str, Any]:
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

    def chat(self, request: Request) -> Reply:
        try:
            response = self._http.post("/api/chat", json=self.body(request))
        except httpx.ReadTimeout:
            return Reply(cause=Cause.TIMEOUT)
        except httpx.TransportError as error:
            raise ServerUnavailable(_NOT_ANSWERING) from error
        if response.status_code == 404:
            raise ServerUnavailable(f"The model server no longer has {request.model.name}.")
        if response.status_code in (429, 502, 503):
            raise ServerUnavailable(_NOT_ANSWERING)
        if response.is_error:
            too_long = response.status_code == 400 and "context length" in response.text
            return Reply(cause=Cause.TOO_LONG if too_long else Cause.SERVER_ERROR, received=response.text)
        return self.read(request, response.text)

    def read(self, request: Request, received: str) -> Reply:
        """Make sense of a response with status 200, which is not yet success."""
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

    def content_of(self, received: str) -> str:
        """The model's own words in a stored response, or all of the response if it has none."""
        try:
            return ollama.ChatResponse.model_validate_json(received).message.content or ""
        except ValidationError:
            return received
