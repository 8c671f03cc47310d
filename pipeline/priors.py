"""The weights that serve until a project has labels. `python -m benchmarks.accuracy.fit` writes them."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_suffix(".json")


@cache
def weights(model: str) -> Mapping[str, float]:
    """By the name of their feature."""
    found: dict[str, float] = json.loads(PATH.read_text(encoding="utf-8"))[model]
    return found
