import os
import subprocess
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks import kept, keys
from benchmarks.learning import runs

FILES = {
    "pyproject.toml": '[project]\ndependencies = ["httpx"]',
    "pipeline/process.py": "",
    "pipeline/llm/templates/pick.jinja": "",
    "pipeline/__pycache__/process.pyc": "",
    "reviewapp/demo/posts.jsonl": "",
    "reviewapp/review/deciding.py": "",
    "benchmarks/learning/runs.py": "from benchmarks.shared import posts\nfrom benchmarks.paths import DATA",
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
OWN = ["benchmarks/learning/runs.py", "benchmarks/shared/posts.py", "tests/scripted.py"]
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
def command(monkeypatch):
    """Stands in for `holdback code`, and notes the home of each call."""
    fake = SimpleNamespace(homes=[], killed=False)

    def run(arguments, **_):
        fake.homes.append(os.environ["HOLDBACK_HOME"])
        Path(arguments[arguments.index("--out") + 1]).write_text("records")
        if fake.killed:
            raise KeyboardInterrupt
        return subprocess.CompletedProcess(arguments, 0)

    monkeypatch.setattr(runs, "subprocess", SimpleNamespace(run=run))
    return fake


@pytest.fixture
def start(checkout, command):
    """A fresh start of a benchmark that keeps its predictions."""

    def start(**options):
        keys._product.cache_clear()
        return runs.coded(runs.Task(*(checkout / name for name in DATA)), **options)

    return start


def edit(path):
    path.write_text(path.read_text() + "\n# changed")


@pytest.mark.parametrize("name", PRODUCT)
def test_a_change_to_the_product_predicts_again_in_a_home_without_its_old_learner(
    name, checkout, start, command
):
    start()
    edit(checkout / name)
    start()
    assert len(set(command.homes)) == 2


@pytest.mark.parametrize("name", [*OWN, *DATA])
def test_a_change_to_the_benchmark_or_its_data_predicts_again_in_the_same_home(
    name, checkout, start, command
):
    start()
    edit(checkout / name)
    start()
    assert command.homes == [command.homes[0]] * 2


@pytest.mark.parametrize("name", UNRELATED)
def test_an_unrelated_change_keeps_the_predictions(name, checkout, start, command):
    first = start()
    edit(checkout / name)
    assert start() == first
    assert len(command.homes) == 1


def test_a_renamed_prompt_is_a_change(checkout, start):
    first, prompt = start(), checkout / "pipeline/llm/templates/pick.jinja"
    prompt.rename(prompt.with_stem("judge"))
    assert start() != first


def test_each_choice_of_options_has_its_own_predictions(start):
    assert len({start(), start(abstracts=50), start(abstracts=200), start(calibrate=True)}) == 4


@pytest.mark.parametrize("variable", ["HOLDBACK_ENCODER", "HOLDBACK_READER_MODEL", "OMP_NUM_THREADS"])
def test_another_setting_has_another_home(variable, start, command):
    start()
    os.environ[variable] = "1"
    start()
    assert len(set(command.homes)) == 2


@pytest.mark.parametrize(("library", "homes"), [("httpx", 2), ("httpcore", 2), ("pytest", 1)])
def test_only_the_products_libraries_count(library, homes, start, command, monkeypatch):
    installed = metadata.distribution

    def upgraded(name):
        found = installed(name)
        return SimpleNamespace(name=name, version="99", requires=found.requires) if name == library else found

    start()
    monkeypatch.setattr(metadata, "distribution", upgraded)
    start()
    assert len(set(command.homes)) == homes


def test_the_file_of_a_killed_command_is_not_kept(start, command):
    command.killed = True
    with pytest.raises(KeyboardInterrupt):
        start()
    command.killed = False
    assert start().read_text() == "records"
    assert len(command.homes) == 2


def test_an_external_database_is_not_used(checkout):
    os.environ["DATABASE_URL"] = "postgres:///earlier"
    assert kept.enter_home().parent == checkout / "homes"
    assert "DATABASE_URL" not in os.environ
