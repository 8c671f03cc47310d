"""The chat protocol: what the pipeline asks of a model server, and what can come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from pydantic import BaseModel, ValidationError

from pipeline.config import ModelSpec
from pipeline.verdicts import Cause


class Purpose(StrEnum):
    """The reader or layer that a call is charged to."""

    READ = "read"
    SECOND = "second"
    PICK = "pick"
    CORRECT = "correct"
    VOTE = "vote"
    JUDGE = "judge"
    DESCRIBE = "describe"
    PROBE = "probe"


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    model: ModelSpec
    purpose: Purpose
    messages: tuple[Message, ...]
    shape: type[BaseModel]
    """Constrains the decoding, and then validates the reply."""
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    probabilities: bool = False
    states_shape: bool = False
    """The prompt ends with the reply's shape, so that prompts with different shapes can share an opening."""


@dataclass(frozen=True, slots=True)
class ReplyToken:
    text: str
    rivals: tuple[tuple[str, float], ...]
    """The likeliest tokens at this place, with their probabilities."""


def odds_of(tokens: Sequence[ReplyToken], chosen: str, options: Sequence[str]) -> tuple[float, ...]:
    """Each option's probability at the token where one was chosen. Empty if the server gave none."""
    rivals = next((token.rivals for token in reversed(tokens) if token.text.strip('" }') == chosen), ())
    weights = [sum(p for text, p in rivals if text.strip('" }') == option) for option in options]
    total = sum(weights)
    return tuple(round(weight / total, 4) for weight in weights) if total else ()


@dataclass(frozen=True, slots=True)
class Reply:
    content: str = ""
    cause: Cause | None = None
    """Set when the content must not be used."""
    tokens: tuple[ReplyToken, ...] = ()
    prompt_tokens: int = 0
    reply_tokens: int = 0
    server_seconds: float = 0.0
    received: str = ""
    """The response body, untouched."""
    reasoned: bool = False
    """Whether the model thought before it answered."""


class ServerUnavailable(Exception):
    """The server, or the model, is not there. No answer is recorded: the work waits for it."""


class RateLimited(ServerUnavailable):
    def __init__(self, seconds: float) -> None:
        super().__init__("The model server limits how often it is called.")
        self.seconds = seconds
        """How long it asks to be left alone."""


class ChatModel(Protocol):
    def chat(self, request: Request) -> Reply: ...


def fault_in(content: str, shape: type[BaseModel]) -> Cause | None:
    """What is wrong with a reply that the model finished, if anything is."""
    if not content.strip():
        return Cause.REFUSED
    try:
        shape.model_validate_json(content, strict=True)
    except ValidationError:
        return Cause.BAD_JSON
    return None
