"""`holdback code --no-model --learn-from` on the public corpora. Outputs are kept, so a part can resume."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import DATA
from benchmarks.kept import home


@dataclass(frozen=True)
class Task:
    train: Path
    scored: Path
    vocabulary: Path
    label: str = ""


NCBI = Task(
    DATA / "ncbi-disease" / "NCBItrainset_corpus.txt",
    DATA / "ncbi-disease" / "NCBItestset_corpus.txt",
    DATA / "medic" / "medic-2012.tsv",
)
BC5CDR = Task(
    DATA / "bc5cdr" / "CDR_TrainingSet.PubTator.txt",
    DATA / "bc5cdr" / "CDR_DevelopmentSet.PubTator.txt",
    DATA / "medic" / "medic-2017.tsv",
    label="Disease",
)


def coded(task: Task, abstracts: int | None = None, *, calibrate: bool = False) -> Path:
    """The records, after learning from the first so many training abstracts. Its log lies beside it."""
    out = home() / "outputs" / f"{task.scored.stem}-{abstracts or 'all'}{'-calibrated' * calibrate}.jsonl"
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        options = ["--entity", "diseases", "--no-model", "--learn-from", task.train, "--out", out]
        options += [*["--learn-limit", abstracts] * bool(abstracts), *["--calibrate"] * calibrate]
        with out.with_suffix(".log").open("w") as log:
            done = subprocess.run(_command(task, "code", task.scored, *options), stderr=log, check=False)
        if done.returncode:
            out.unlink(missing_ok=True)
            sys.exit(out.with_suffix(".log").read_text().splitlines()[-1])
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
