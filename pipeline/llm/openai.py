"""The back end for servers with OpenAI's chat completions, such as vLLM and llama.cpp."""

import json
import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import httpx
from pydantic import BaseModel, Field, RootModel, ValidationError, create_model

from pipeline.config import NO_DIGEST, ModelSpec
from pipeline.llm import shapes
from pipeline.llm.chat import Reply, ReplyToken, Request, ServerUnavailable, fault_in
from pipeline.llm.server import LISTING_SECONDS, NOT_ANSWERING, THINKING_TOKENS, ModelInfo, ModelServer
from pipeline.verdicts import Cause


class _Rival(BaseModel):
    token: str
    logprob: float | None
    """llama.cpp writes null for minus infinity."""


class _Place(BaseModel):
    token: str
    top_logprobs: list[_Rival] | None = None


class _Logprobs(BaseModel):
    content: list[_Place] | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    """llama.cpp's name for it, and that of older vLLM."""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _UsageDetails(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    completion_tokens_details: _UsageDetails | None = None


class _Timings(BaseModel):
    """Only llama.cpp sends them."""

    prompt_ms: float = 0
    predicted_ms: float = 0


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    timings: _Timings = _Timings()


class _Listed(BaseModel):
    id: str


class _Listing(BaseModel):
    data: list[_Listed] | None


class OpenAICompatible(ModelServer):
    chat_path = "/chat/completions"

    def __init__(self, url: str, timeout: float) -> None:
        """The URL's password is the API key."""
        given = httpx.URL(url)
        key = {"Authorization": f"Bearer {given.password}"} if given.password else None
        super().__init__(str(given.copy_with(userinfo=b"")), timeout, key)

    def models(self) -> list[ModelInfo]:
        try:
            response = self._http.get("/models", timeout=LISTING_SECONDS).raise_for_status()
            listed = _Listing.model_validate_json(response.content).data or []
        except httpx.HTTPStatusError as error:
            raise ServerUnavailable(
                f"The model server answers with HTTP status {error.response.status_code}."
            ) from error
        except (httpx.HTTPError, ValidationError) as error:
            raise ServerUnavailable(NOT_ANSWERING) from error
        return [ModelInfo(name, "", NO_DIGEST, "") for name in sorted(each.id for each in listed)]

    def spec(self, model: ModelInfo, context: int) -> ModelSpec:
        return ModelSpec(model.name, model.digest, context=context)

    @staticmethod
    def with_reasoning(spec: ModelSpec) -> ModelSpec | None:
        """Such a server does not say which models reason, and may be unable to switch that off."""
        return None if spec.think else replace(spec, think="low")

    @staticmethod
    def body(request: Request) -> dict[str, Any]:
        schema = shapes.strict(_as_object(request.shape).model_json_schema())
        body: dict[str, Any] = {
            "model": request.model.name,
            "messages": shapes.messages_with_shape(request, schema),
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
            "temperature": request.temperature,
            "seed": request.seed,
        }
        if effort := request.model.think:
            # OpenAI's reasoning models refuse `max_tokens`, while older servers know nothing else.
            body |= {
                "reasoning_effort": effort,
                "max_completion_tokens": request.max_tokens + THINKING_TOKENS,
            }
        else:
            body["max_tokens"] = request.max_tokens
        return body | {"logprobs": True, "top_logprobs": 20} if request.probabilities else body

    @staticmethod
    def read(request: Request, received: str) -> Reply:
        try:
            response = _Completion.model_validate_json(received)
        except ValidationError:
            return Reply(cause=Cause.SERVER_ERROR, received=received)
        choice, usage = response.choices[0], response.usage or _Usage()
        message, details = choice.message, usage.completion_tokens_details or _UsageDetails()
        content = _unwrapped(message.content or "", request.shape)
        unfinished = Cause.REFUSED if choice.finish_reason == "content_filter" else Cause.TRUNCATED
        return Reply(
            content=content,
            cause=fault_in(content, request.shape) if choice.finish_reason == "stop" else unfinished,
            tokens=tuple(map(_token, (choice.logprobs and choice.logprobs.content) or ())),
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.completion_tokens,
            server_seconds=(response.timings.prompt_ms + response.timings.predicted_ms) / 1000,
            received=received,
            reasoned=bool(message.reasoning or message.reasoning_content or details.reasoning_tokens),
        )

    @staticmethod
    def content_of(received: str) -> str:
        try:
            return _Completion.model_validate_json(received).choices[0].message.content or ""
        except ValidationError:
            return received


@lru_cache
def _as_object(shape: type[BaseModel]) -> type[BaseModel]:
    """A strict schema must be of an object, so a list or a single value is asked for under a key."""
    if not issubclass(shape, RootModel):
        return shape
    root = shape.model_fields["root"]
    answer: Any = (root.annotation, root)
    return create_model(shape.__name__, answer=answer)


def _unwrapped(content: str, shape: type[BaseModel]) -> str:
    if not issubclass(shape, RootModel) or fault_in(content, _as_object(shape)):
        return content
    return json.dumps(json.loads(content)["answer"], ensure_ascii=False)


def _token(place: _Place) -> ReplyToken:
    rivals = place.top_logprobs or ()
    return ReplyToken(
        place.token, tuple((r.token, math.exp(r.logprob)) for r in rivals if r.logprob is not None)
    )
