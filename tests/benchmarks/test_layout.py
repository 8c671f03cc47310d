import importlib
import pkgutil
import re

import pytest

from benchmarks.keys import keyed
from benchmarks.paths import CHECKOUT

FILES = sorted((CHECKOUT / "benchmarks").glob("*/*.py"))
SUBJECTS = [path.parent.name for path in FILES if path.stem == "parts"]
DOTTED = {name for path in FILES for name in re.findall(r'"(benchmarks\.[\w.:]*\w)', path.read_text())}


@pytest.mark.parametrize("subject", SUBJECTS)
def test_each_subject_has_parts(subject):
    parts = importlib.import_module(f"benchmarks.{subject}.parts").PARTS
    assert parts
    assert all(map(callable, parts.values()))


def test_every_name_in_a_string_exists():
    assert "benchmarks.learning.replay:measure" in DOTTED
    assert all(map(pkgutil.resolve_name, DOTTED))


def test_the_real_checkout_has_a_key_for_each_benchmark():
    assert keyed("a", "benchmarks.learning.replay") != keyed("a", "benchmarks.learning.reviewer")
