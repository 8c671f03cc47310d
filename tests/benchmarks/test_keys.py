import os
from importlib import metadata
from types import SimpleNamespace

import pytest

from benchmarks import kept, keys
from benchmarks.accuracy import learners
from tests.pipeline.learning.training_data import example, training_context

FILES = {
    "pyproject.toml": '[project]\ndependencies = ["httpx"]',
    "pipeline/process.py": "",
    "pipeline/llm/templates/pick.jinja": "",
    "pipeline/__pycache__/process.pyc": "",
    "reviewapp/demo/posts.jsonl": "",
    "reviewapp/review/deciding.py": "",
    "benchmarks/learning/replay.py": "from benchmarks.shared import posts\nfrom benchmarks.paths import DATA",
    "benchmarks/shared/posts.py": "def posts():\n    from tests.scripted import Script",
    "benchmarks/paths.py": "",
    "benchmarks/desk/parts.py": "",
    "tests/scripted.py": "",
    "tests/test_routes.py": "",
    "docs/benchmarks.md": "",
    "templates/base.html": "",
    "static/desk.js": "",
    "data/train.txt": "train",
    "data/test.txt": "test",
    "data/terms.tsv": "terms",
    "data/unused.txt": "",
}
PRODUCT = [name for name in FILES if name.startswith(("pipeline", "reviewapp")) and "pycache" not in name]
OWN = ["benchmarks/learning/replay.py", "benchmarks/shared/posts.py", "tests/scripted.py"]
DATA = ["data/train.txt", "data/test.txt", "data/terms.tsv"]
UNRELATED = sorted(FILES.keys() - {*PRODUCT, *OWN, *DATA})


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(keys, "CHECKOUT", tmp_path)
    monkeypatch.setattr(os, "environ", {"HOLDBACK_HOME": str(tmp_path / "homes")})
    kept.root.cache_clear()
    keys._product.cache_clear()
    yield tmp_path
    kept.root.cache_clear()
    keys._product.cache_clear()


@pytest.fixture
def start(checkout):
    """A fresh start of a benchmark: its home, and the name of what it keeps there."""

    def start(*options):
        keys._product.cache_clear()
        data = (checkout / name for name in DATA)
        return kept.enter_home(), keys.keyed("project", "benchmarks.learning.replay", *data, *options)

    return start


def edit(path):
    path.write_text(path.read_text() + "\n# changed")


@pytest.mark.parametrize("name", PRODUCT)
def test_a_change_to_the_product_predicts_again_in_a_home_without_its_old_learner(name, checkout, start):
    home, project = start()
    edit(checkout / name)
    assert {home, project}.isdisjoint(start())


@pytest.mark.parametrize("name", [*OWN, *DATA])
def test_a_change_to_the_benchmark_or_its_data_predicts_again_in_the_same_home(name, checkout, start):
    home, project = start()
    edit(checkout / name)
    assert {home, project}.intersection(start()) == {home}


@pytest.mark.parametrize("name", UNRELATED)
def test_an_unrelated_change_keeps_the_predictions(name, checkout, start):
    first = start()
    edit(checkout / name)
    assert start() == first


def test_a_renamed_prompt_is_a_change(checkout, start):
    first, prompt = start(), checkout / "pipeline/llm/templates/pick.jinja"
    prompt.rename(prompt.with_stem("judge"))
    assert start() != first


def test_each_choice_of_options_has_its_own_predictions(start):
    assert len({start(), start(50), start(200)}) == 3


@pytest.mark.parametrize("variable", ["HOLDBACK_ENCODER", "HOLDBACK_READER_MODEL", "OMP_NUM_THREADS"])
def test_another_setting_has_another_home(variable, start):
    home, _ = start()
    os.environ[variable] = "1"
    assert home not in start()


@pytest.mark.parametrize(("library", "homes"), [("httpx", 2), ("httpcore", 2), ("pytest", 1)])
def test_only_the_products_libraries_count(library, homes, start, monkeypatch):
    installed = metadata.distribution

    def upgraded(name):
        found = installed(name)
        return SimpleNamespace(name=name, version="99", requires=found.requires) if name == library else found

    first = start()
    monkeypatch.setattr(metadata, "distribution", upgraded)
    assert len({first, start()}) == homes


def test_a_kept_learner_is_of_no_use_once_the_pipeline_or_the_examples_change(checkout, monkeypatch):
    monkeypatch.setattr(learners, "CHECKOUT", checkout)
    training, examples = training_context(), [example("A [rash|S:6].")]
    paths = {learners.learner_path(training, each) for each in (examples, examples, examples * 2)}
    edit(checkout / "pipeline/process.py")
    assert len({*paths, learners.learner_path(training, examples)}) == 3


def test_an_external_database_is_not_used(checkout):
    os.environ["DATABASE_URL"] = "postgres:///earlier"
    assert kept.enter_home().parent == checkout / "homes"
    assert "DATABASE_URL" not in os.environ
