"""Which back end speaks to a server, and which one reads a stored call."""

from dataclasses import dataclass, field

from pipeline.config import NO_DIGEST
from pipeline.llm.ollama import Ollama
from pipeline.llm.openai import OpenAICompatible
from pipeline.llm.server import ModelServer

APIS: dict[str, type[ModelServer]] = {"ollama": Ollama, "openai": OpenAICompatible}


@dataclass(frozen=True, slots=True)
class Address:
    url: str = field(repr=False)
    """It may hold a password or a key."""
    api: str = "ollama"
    concurrency: int = 1
    """The most calls that it is given at once."""

    def connect(self, timeout: float) -> ModelServer:
        return APIS[self.api](self.url, timeout)


def backend_of(digest: str) -> type[ModelServer]:
    return OpenAICompatible if digest == NO_DIGEST else Ollama
