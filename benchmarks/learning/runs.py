"""`holdback code --no-model --learn-from` on the public corpora. Outputs are kept, so a part can resume."""

import json
import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path

from benchmarks.kept import enter_home
from benchmarks.keys import keyed
from benchmarks.paths import BC5CDR_DEVELOP, BC5CDR_TRAIN, MEDIC_2012, MEDIC_2017, NCBI_TEST, NCBI_TRAIN


@dataclass(frozen=True)
class Task:
    train: Path
    scored: Path
    vocabulary: Path
    label: str = ""


NCBI = Task(NCBI_TRAIN, NCBI_TEST, MEDIC_2012)
BC5CDR = Task(BC5CDR_TRAIN, BC5CDR_DEVELOP, MEDIC_2017, label="Disease")


def coded(task: Task, abstracts: int | None = None, *, calibrate: bool = False) -> Path:
    """The records, after learning from the first so many training abstracts. Its log lies beside it."""
    name = keyed(task.scored.stem, __name__, *astuple(task), abstracts, calibrate)
    out = enter_home() / "outputs" / f"{name}.jsonl"
    # A command that is killed leaves half a file, which must not pass for the whole.
    draft = out.with_suffix(".draft")
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        options = ["--entity", "diseases", "--no-model", "--learn-from", task.train, "--out", draft]
        options += [*["--learn-limit", abstracts] * bool(abstracts), *["--calibrate"] * calibrate]
        with out.with_suffix(".log").open("w") as log:
            done = subprocess.run(_command(task, "code", task.scored, *options), stderr=log, check=False)
        if done.returncode:
            sys.exit(out.with_suffix(".log").read_text().splitlines()[-1])
        draft.rename(out)
    return out


def ncbi_calibrated() -> Path:
    return coded(NCBI, calibrate=True)


def scores(task: Task, records: Path) -> dict[str, float]:
    """Precision, recall and F1 for exact span and code."""
    command = _command(task, "score", records, "--gold", task.scored, "--json")
    exact: dict[str, float] = json.loads(subprocess.check_output(command))["exact"]
    return exact


def _command(task: Task, *arguments: object) -> list[str]:
    shared = ["--vocabulary", task.vocabulary, *["--type", task.label] * bool(task.label)]
    return [sys.executable, "-m", "reviewapp", *map(str, (*arguments, *shared))]
