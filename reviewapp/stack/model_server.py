"""The embedded Ollama."""

import os
import sys
from pathlib import Path

from django.conf import settings

from reviewapp.stack import control, default_models, programs
from reviewapp.stack.board import Board
from reviewapp.stack.home import Home
from reviewapp.stack.processes import Service

# It takes every core that it can get, so it yields even to the workers.
_NICENESS = 10
# Bounded, because Ollama's releases change what it imports, lists and enforces. The CPU build is the one
# that the tests run. conda-forge's CUDA build of that release does not find the GPU.
PACKAGES = {"cpu": "ollama >=0.24,<0.25 cpu*", "cuda": "ollama >=0.32.15,<0.33 cuda*"}


def start(home: Home, address: str) -> None:
    build = "cuda" if default_models.nvidia_memory_mib() else "cpu"
    binaries = programs.install(home, "ollama", [PACKAGES[build]], instead="OLLAMA_HOST")
    folder = home.path / "ollama"
    folder.mkdir(mode=0o700, exist_ok=True)
    defaults = {
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_KEEP_ALIVE": "15m",
        "OLLAMA_NUM_PARALLEL": str(settings.MODEL_CONCURRENCY),
    }
    if build == "cpu" and sys.platform != "darwin":
        defaults["OLLAMA_FLASH_ATTENTION"] = "0"  # On a processor it is the slower way.
    environment = {name: os.environ.get(name) or value for name, value in defaults.items()}
    # Ollama keeps its key under HOME.
    environment |= {"HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    command = [str(binaries / "ollama"), "serve"]
    control.start(home, Service("ollama", command, environment, niceness=_NICENESS, stop_seconds=3))


def models_folder(home: Home) -> Path | None:
    """None unless the instance runs its own Ollama."""
    service = Board(home).wanted().get("ollama")
    return Path(service.environment["OLLAMA_MODELS"]) if service else None
