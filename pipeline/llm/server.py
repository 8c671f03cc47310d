"""What every back end does alike: send a request, and tell a bad reply from an absent server."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx

from pipeline.config import ModelSpec
from pipeline.llm.chat import Reply, Request, ServerUnavailable
from pipeline.verdicts import Cause

LISTING_SECONDS = 5
NOT_ANSWERING = "The model server is not answering."
# In the refusals of Ollama and vLLM; of llama.cpp.
_TOO_LONG = ("context length", "context size")


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    family: str
    digest: str
    parameter_size: str


class ModelServer(ABC):
    chat_path: ClassVar[str]

    def __init__(self, url: str, timeout: float, headers: dict[str, str] | None = None) -> None:
        limits = httpx.Timeout(timeout, connect=LISTING_SECONDS)
        # A proxy that is set for downloads must not be handed documents. SSL_CERT_FILE still counts.
        self._direct: dict[str, Any] = {"trust_env": False, "verify": httpx.create_ssl_context()}
        self._http = httpx.Client(base_url=url, timeout=limits, headers=headers, **self._direct)

    @abstractmethod
    def models(self) -> list[ModelInfo]: ...

    @abstractmethod
    def spec(self, model: ModelInfo, context: int) -> ModelSpec:
        """How to call a model."""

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
        if response.status_code in (429, 502, 503):
            raise ServerUnavailable(NOT_ANSWERING)
        if response.is_error:
            too_long = response.status_code == 400 and any(words in response.text for words in _TOO_LONG)
            return Reply(cause=Cause.TOO_LONG if too_long else Cause.SERVER_ERROR, received=response.text)
        return self.read(request, response.text)
