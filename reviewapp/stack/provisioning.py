"""Gives the model server the models that it lacks."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import ollama
from django.conf import settings
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from pipeline.llm.chat import ServerUnavailable
from reviewapp.stack import addresses, progress
from reviewapp.stack.default_models import STARTERS
from reviewapp.stack.errors import StackError
from reviewapp.stack.tokenizers import recognisable

# The repositories also hold the same weights in other formats.
_STARTER_FILES = [
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
]
_CHATML = (
    "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
_SERVER_ERRORS = (ollama.ResponseError, httpx.HTTPError, ConnectionError)


def defaults() -> list[str]:
    return [name for name in (settings.DEFAULT_READER_MODEL, settings.DEFAULT_JUDGE_MODEL) if name]


def missing(names: Iterable[str]) -> list[str]:
    try:
        present = {model.model for model in ollama.Client(settings.OLLAMA_HOST, timeout=10).list().models}
    except _SERVER_ERRORS as error:
        raise StackError(
            f"The model server at {addresses.without_password(settings.OLLAMA_HOST)} does not answer. "
            "Start it with `holdback up`, or check OLLAMA_HOST."
        ) from error
    for address in settings.MODEL_SERVERS:
        with suppress(ServerUnavailable):
            present |= {model.name for model in address.connect(timeout=10).models()}
    return [name for name in dict.fromkeys(names) if not {name, f"{name}:latest"} & present]


def provide(names: Iterable[str]) -> None:
    client = ollama.Client(settings.OLLAMA_HOST)
    for name in missing(names):
        try:
            if name in STARTERS:
                _import(client, name, _download(STARTERS[name]))
            else:
                _pull(client, name)
        except _SERVER_ERRORS as error:
            raise StackError(f"The model server could not get {name}: {error}") from error


def _download(repository: str) -> list[Path]:
    # Imported here because most starts download nothing.
    from huggingface_hub import hf_hub_download

    progress.say(f"Downloading {repository} from Hugging Face...")
    try:
        return [Path(hf_hub_download(repository, name)) for name in _STARTER_FILES]
    except Exception as error:  # The hub's errors, its transport's and the disk's have no common base.
        raise StackError(f"Could not download {repository}: {error}") from error


def _import(client: ollama.Client, name: str, files: list[Path]) -> None:
    # Not quantised: on a CPU the prompt is the cost, and full weights read it twice as fast.
    with progress.step(f"Importing {name} into Ollama"), TemporaryDirectory() as folder:
        client.create(
            name,
            files={path.name: client.create_blob(recognisable(path, Path(folder))) for path in files},
            template=_CHATML,
            parameters={"stop": ["<|im_end|>", "<|im_start|>"]},
        )


def _pull(client: ollama.Client, name: str) -> None:
    progress.say(f"Pulling {name}...")
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    with Progress(*columns, console=progress.console) as bars:
        bar = bars.add_task(name, total=None)
        layers: dict[str, tuple[int, int]] = {}
        for report in client.pull(name, stream=True):
            if report.digest and report.total:
                layers[report.digest] = (report.completed or 0, report.total)
                done, total = map(sum, zip(*layers.values(), strict=True))
                bars.update(bar, completed=done, total=total)
