"""Gets a starter model: from Ollama's library, or as the last resort from Hugging Face's safetensors."""

import os
import re
import shutil
from pathlib import Path

import ollama
from django.conf import settings

from reviewapp.stack import model_server, terminal
from reviewapp.stack.default_models import STARTERS
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.ollama_client import SERVER_ERRORS, pull, server_version
from reviewapp.stack.tokenizers import recognisable

_WEIGHTS = "model.safetensors"
# The repositories also hold the same weights in other formats.
_FILES = [
    "config.json",
    "generation_config.json",
    _WEIGHTS,
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]
_CHATML = (
    "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
_PARAMETERS = {"stop": ["<|im_end|>", "<|im_start|>"]}
_FIRST_WITHOUT_IMPORT = (0, 34, 1)


def get(home: Home, client: ollama.Client, name: str) -> None:
    """Raises StackError, with the fault of each source, if none gives the model."""
    downloads, faults = home.path / "downloads", []
    try:
        if settings.PULL_STARTERS:
            try:
                return _from_library(client, name)
            except SERVER_ERRORS as error:
                faults.append(f"Could not pull {STARTERS[name].library_name}: {error}.")
                terminal.say(faults[-1])
        try:
            return _from_safetensors(home, client, name, downloads)
        except StackError as error:
            faults.append(str(error))
        except SERVER_ERRORS as error:
            faults.append(f"The model server could not import {name}: {error}")
        raise StackError(" ".join(reversed(faults)))
    finally:
        # Also what a command that was killed had left there.
        shutil.rmtree(downloads, ignore_errors=True)


def _from_library(client: ollama.Client, name: str) -> None:
    """The starter shares the pulled weights, and has the same template whichever source gave it."""
    source = STARTERS[name].library_name
    was_there = source in {each.model for each in client.list().models}
    if not was_there:
        pull(client, source)
    client.create(name, from_=source, template=_CHATML, parameters=_PARAMETERS)
    if not was_there:
        client.delete(source)


def _from_safetensors(home: Home, client: ollama.Client, name: str, downloads: Path) -> None:
    version = server_version()
    if tuple(map(int, re.findall(r"\d+", version)[:3])) >= _FIRST_WITHOUT_IMPORT:
        raise StackError(f"Ollama {version} cannot import {name} from Hugging Face's safetensors.")
    files = _download(STARTERS[name].repository, downloads / name.replace(":", "-"))
    blobs: dict[str, str] = {}
    # Not quantised: on a CPU the prompt is the cost, and full weights read it twice as fast.
    with terminal.step(f"Importing {name} into Ollama"):
        try:
            for path in files:
                blobs[path.name] = client.create_blob(recognisable(path, downloads))
            # Ollama makes two more copies while it converts.
            shutil.rmtree(downloads)
            client.create(name, files=blobs, template=_CHATML, parameters=_PARAMETERS)
        finally:
            if _WEIGHTS in blobs:
                _delete_blob(home, blobs[_WEIGHTS])


def _download(repository: str, folder: Path) -> list[Path]:
    """Files that Hugging Face's cache has are read there. None is added to it, since they are needed once."""
    # Imported here because most starts download nothing.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetch(name: str) -> Path:
        cached = try_to_load_from_cache(repository, name)
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(repository, name, local_dir=folder)
        )

    terminal.say(f"Downloading {repository} from Hugging Face...")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return [fetch(name) for name in _FILES]
    except Exception as error:  # The hub's errors, its transport's and the disk's have no common base.
        raise StackError(f"Could not download {repository}: {error}") from error


def _delete_blob(home: Home, digest: str) -> None:
    """Ollama keeps an upload beside the model that it made of it until a later start, and has no route
    that deletes one."""
    if (folder := model_server.models_folder(home)) and not os.environ.get("OLLAMA_NOPRUNE"):
        (folder / "blobs" / digest.replace(":", "-")).unlink(missing_ok=True)
