"""Gives the model server the models that it lacks."""

from collections.abc import Iterable
from contextlib import suppress

from django.conf import settings

from pipeline.llm.chat import ServerUnavailable
from reviewapp.stack import addresses, ollama_client, starters
from reviewapp.stack.default_models import STARTERS
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.ollama_client import SERVER_ERRORS


def defaults() -> list[str]:
    return [name for name in (settings.DEFAULT_READER_MODEL, settings.DEFAULT_JUDGE_MODEL) if name]


def missing(names: Iterable[str]) -> list[str]:
    try:
        present = {model.model for model in ollama_client.connect(timeout=10).list().models}
    except SERVER_ERRORS as error:
        raise StackError(
            f"The model server at {addresses.without_password(settings.OLLAMA_HOST)} does not answer. "
            "Start it with `holdback up`, or check OLLAMA_HOST."
        ) from error
    for address in settings.MODEL_SERVERS:
        with suppress(ServerUnavailable):
            present |= {model.name for model in address.connect(timeout=10).models()}
    return [name for name in dict.fromkeys(names) if not {name, f"{name}:latest"} & present]


def provide(names: Iterable[str]) -> None:
    client = ollama_client.connect()
    for name in missing(names):
        if name in STARTERS:
            starters.get(Home(settings.HOLDBACK_HOME), client, name)
            continue
        try:
            ollama_client.pull(client, name)
        except SERVER_ERRORS as error:
            raise StackError(f"The model server could not get {name}: {error}") from error
