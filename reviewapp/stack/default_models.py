"""Which language models read and judge unless a lead chooses others."""

import functools
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Starter:
    """Two sources of the same unquantised weights."""

    library_name: str
    repository: str


# By the name that Holdback gives each in Ollama.
STARTERS = {
    "smollm2-instruct:1.7b": Starter("smollm2:1.7b-instruct-fp16", "HuggingFaceTB/SmolLM2-1.7B-Instruct"),
    "smollm2-instruct:360m": Starter("smollm2:360m-instruct-fp16", "HuggingFaceTB/SmolLM2-360M-Instruct"),
    "smollm2-instruct:135m": Starter("smollm2:135m-instruct-fp16", "HuggingFaceTB/SmolLM2-135M-Instruct"),
}
_STARTER_PAIR = ("smollm2-instruct:1.7b", "smollm2-instruct:360m")
_GPU_PAIR = ("gpt-oss:20b", "granite4:micro-h")
# A card sold as 16 GB reports a little less.
_GPU_PAIR_MIB = 15_000


def chosen(environment: Mapping[str, str]) -> tuple[str, str]:
    """The reader and the judge. A variable that is set but empty means no model."""
    reader, judge = _GPU_PAIR if gpu_memory_mib() >= _GPU_PAIR_MIB else _STARTER_PAIR
    return environment.get("HOLDBACK_READER_MODEL", reader), environment.get("HOLDBACK_JUDGE_MODEL", judge)


def gpu_memory_mib() -> int:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        # Apple's GPUs may use about two thirds of the machine's memory.
        return psutil.virtual_memory().total * 2 // 3 // 2**20
    return nvidia_memory_mib()


@functools.cache
def nvidia_memory_mib() -> int:
    if not shutil.which("nvidia-smi"):
        return 0
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    report = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    return sum(int(line) for line in report.splitlines() if line.strip().isdigit())
