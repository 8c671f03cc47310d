"""What every back end does alike: send a request, and tell a bad reply from an absent server."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, ClassVar

import httpx

from pipeline.config import ModelSpec
from pipeline.llm.chat import RateLimited, Reply, Request, ServerUnavailable
from pipeline.verdicts import Cause

LISTING_SECONDS = 5
THINKING_TOKENS = 2048
NOT_ANSWERING = "The model server is not answering."
# In the refusals of Ollama and vLLM; of llama.cpp.
_TOO_LONG = ("context length", "context size")
_USUAL_RETRY_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    family: str
    digest: str
    parameter_size: str
    runner: str = ""

    def is_same_as(self, frozen: ModelSpec) -> bool:
        return (self.name, self.digest) == (frozen.name, frozen.digest)

    def is_conversion_of(self, frozen: ModelSpec) -> bool:
        """From 0.40 on, Ollama rewrites some models for llama.cpp, in the minutes after their first use.
        It then lists the same weights under a new digest, and nothing but the runner says why."""
        return self.name == frozen.name and (frozen.runner, self.runner) == ("ggml", "llamacpp")


@cache
def without_proxy() -> dict[str, Any]:
    """Options for httpx. A proxy that is set for downloads must not be handed documents, and cannot reach
    a local service. SSL_CERT_FILE still counts."""
    return {"trust_env": False, "verify": httpx.create_ssl_context()}


class ModelServer(ABC):
    chat_path: ClassVar[str]

    def __init__(self, url: str, timeout: float, headers: dict[str, str] | None = None) -> None:
        limits = httpx.Timeout(timeout, connect=LISTING_SECONDS)
        self._http = httpx.Client(base_url=url, timeout=limits, headers=headers, **without_proxy())
        self._not_before = 0.0

    @abstractmethod
    def models(self) -> list[ModelInfo]: ...

    @abstractmethod
    def spec(self, model: ModelInfo, context: int) -> ModelSpec:
        """How to call a model, with as little reasoning as it allows."""

    @staticmethod
    @abstractmethod
    def with_reasoning(spec: ModelSpec) -> ModelSpec | None:
        """How to call it with room to reason, unless it has that already or cannot use it."""

    @staticmethod
    @abstractmethod
    def body(request: Request) -> dict[str, Any]: ...

    @staticmethod
    @abstractmethod
    def read(request: Request, received: str) -> Reply:
        """Make sense of a response with status 200, which is not yet success."""

    @staticmethod
    @abstractmethod
    def content_of(received: str) -> str:
        """The model's own words in a stored response, or all of the response if it has none."""

    def chat(self, request: Request) -> Reply:
        if (left := self._not_before - time.monotonic()) > 0:
            raise RateLimited(left)
        try:
            response = self._http.post(self.chat_path, json=self.body(request))
        except httpx.ReadTimeout:
            return Reply(cause=Cause.TIMEOUT)
        except httpx.TransportError as error:
            raise ServerUnavailable(NOT_ANSWERING) from error
        if response.status_code == 404:
            raise ServerUnavailable(f"The model server no longer has {request.model.name}.")
        if response.status_code in (401, 403):
            raise ServerUnavailable("The model server refuses Holdback's key.")
        if response.status_code == 429:
            seconds = _seconds_until(response.headers.get("Retry-After", ""))
            self._not_before = time.monotonic() + seconds
            raise RateLimited(seconds)
        if response.status_code in (502, 503):
            raise ServerUnavailable(NOT_ANSWERING)
        if response.is_error:
            too_long = response.status_code == 400 and any(words in response.text for words in _TOO_LONG)
            return Reply(cause=Cause.TOO_LONG if too_long else Cause.SERVER_ERROR, received=response.text)
        return self.read(request, response.text)


def _seconds_until(retry_after: str) -> float:
    """The header holds a number of seconds, or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return _USUAL_RETRY_SECONDS
