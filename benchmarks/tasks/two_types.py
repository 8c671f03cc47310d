"""Diseases and chemicals of BC5CDR in one project, against a project each, through `holdback code`."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.management import call_command

from benchmarks import paths
from benchmarks.figures import Figure

# Four learners are trained, so each gets few abstracts, and the stock encoder.
LEARNED_FROM = 50
_CHEMICALS = paths.DATA / "mesh" / "chemicals.tsv"
_TYPES = {"Disease": ("diseases", paths.MEDIC_2017), "Chemical": ("chemicals and drugs", _CHEMICALS)}


def measure() -> Iterator[Figure]:
    together = _coded(*_TYPES)
    for label in _TYPES:
        shared, alone = _f1(together, label), _f1(_coded(label), label)
        yield Figure(f"{label}: F1 in a project of its own", alone)
        yield Figure(
            f"{label}: F1 beside the other type", shared, at_least=alone - 0.01, at_most=alone + 0.01
        )


def _coded(*labels: str) -> Path:
    if not (out := Path(settings.HOLDBACK_HOME) / f"bc5cdr-{'-'.join(labels)}.jsonl").exists():
        flags = [
            "--no-model",
            "--no-adapt",
            "--learn-from",
            paths.BC5CDR_TRAIN,
            "--learn-limit",
            LEARNED_FROM,
        ]
        for label in labels:
            flags += ["--type", label, "--entity", _TYPES[label][0], "--vocabulary", _TYPES[label][1]]
        call_command("code", paths.BC5CDR_DEVELOP, "--out", out, *flags)
    return out


def _f1(records: Path, label: str) -> float:
    flags = ["--gold", paths.BC5CDR_DEVELOP, "--vocabulary", _TYPES[label][1], "--type", label, "--json"]
    call_command("score", records, *flags, stdout=(printed := io.StringIO()))
    return float(json.loads(printed.getvalue())["exact"]["f1"])
