"""The weights that serve until a project has labels. The `fit` modules in benchmarks/ write them."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_suffix(".json")


@cache
def weights(model: str) -> Mapping[str, float]:
    """By the name of their feature."""
    found: dict[str, float] = json.loads(PATH.read_text(encoding="utf-8"))[model]
    return found


def probability(model: str, features: Mapping[str, float], log_odds: float = 0) -> float:
    """By a logistic regression, which starts from `log_odds`."""
    by_name = weights(model)
    log_odds += sum(by_name.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-log_odds))
