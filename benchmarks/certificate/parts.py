"""Certificates: how often they are false, and how much of the NCBI Disease test set they ship."""

import json
import sys
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.certificate.trials import (
    MOST_AUDITS,
    MOST_FALSE,
    NEAR_TARGET,
    PRECISE,
    Population,
    trials,
    well_scored,
)
from benchmarks.figures import Figure
from benchmarks.learning.runs import NCBI, ncbi_calibrated
from pipeline.documents import Annotation
from pipeline.formats import Report, read_corpus, read_vocabulary
from pipeline.measure.matching import Kind
from pipeline.measure.scoring import score_document
from pipeline.records import AnswerKind
from pipeline.text.spans import as_segments
from pipeline.verdicts import CheckOutcome
from pipeline.vocabulary import Vocabulary

_SIMULATED, _SEEDS, _POPULATIONS = 2000, 200, 20
_TERMS = f"Precision 0.90 at 95% confidence, with at most {MOST_AUDITS} audits."


def validity() -> Iterator[Figure | str]:
    yield f"{_TERMS} Each population is audited {_SIMULATED:,} times."
    for name, population in NEAR_TARGET.items():
        yield Figure(f"False certificates: {name}", trials(population, _SIMULATED).false, at_most=MOST_FALSE)
    for name, population in PRECISE.items():
        yield Figure(f"Certified: {name}", trials(population, _SIMULATED).certified, at_least=0.8)
    yield f"Made-up runs of 950 calibrated records: {_POPULATIONS} of each, audited {_SEEDS} times."
    for right, auc in product((0.82, 0.86), (0.85, 0.9)):
        runs = (well_scored(right, auc, seed) for seed in range(_POPULATIONS))
        share = np.mean([trials(each, _SEEDS).share_of_unread(len(each.trust)) for each in runs])
        yield Figure(f"Share of the unread certified: {right:.0%} right, AUC {auc:.2f}", float(share))


def ncbi() -> Iterator[Figure | str]:
    yield from audited_by_gold(ncbi_calibrated(), NCBI.scored, NCBI.vocabulary)


def audited_by_gold(records: Path, gold: Path, vocabulary: Path) -> Iterator[Figure | str]:
    judged = list(_judged(records, gold, vocabulary))
    if any(each["trust"] is None for each, _ in judged):
        sys.exit(f"{records} has no trust scores, because its run was uncalibrated.")
    trust, right = np.array([(each["trust"], right) for each, right in judged if _shippable(each)]).T
    result = trials(Population(trust, right == 0), _SEEDS)
    unread = len(judged) - result.plan.audits
    yield f"{_TERMS} Gold is the auditor, {_SEEDS} times. Gold has no denials, so they are ignored."
    yield Figure("Records", len(judged))
    yield Figure("Right, of all records", sum(right for _, right in judged) / len(judged))
    yield Figure("AUC of trust, among those that a rule could ship", float(roc_auc_score(right, trust)))
    yield Figure("Candidates", result.plan.candidates)
    yield Figure("Audits", result.plan.audits, at_most=MOST_AUDITS)
    yield Figure("Forecast: chance of a certificate", result.forecast.chance)
    yield Figure("Forecast: share of the unread, if certified", result.forecast.ships / unread)
    yield Figure("Audits that gave a certificate", result.certified)
    share = result.share_of_unread(len(judged))
    yield Figure("Mean share of the unread records certified", share, at_least=0.65)
    yield Figure(
        "False certificates: the certified remainder is under 0.90", result.false, at_most=MOST_FALSE
    )


def _judged(records: Path, annotated: Path, concepts: Path) -> Iterator[tuple[Mapping[str, Any], bool]]:
    """Each exported record, and whether gold has its segments and its code."""
    with concepts.open("rb") as file:
        vocabulary = Vocabulary(read_vocabulary(file, concepts.name, Report()))
    with annotated.open("rb") as file:
        gold = {each.id: each.annotations or () for each in read_corpus(file, annotated.name, Report())}
    for document in map(json.loads, records.read_bytes().splitlines()):
        said = [
            Annotation(
                as_segments(each["spans"]),
                tuple(each["codes"]),
                answered=each["answer"] == AnswerKind.NO_CONCEPT,
            )
            for each in document["mentions"]
        ]
        matches = score_document(said, gold[document["id"]], vocabulary).matches
        yield from zip(document["mentions"], (each.kind is Kind.RIGHT for each in matches), strict=True)


def _shippable(record: Mapping[str, Any]) -> bool:
    """As in the app, what no rule would ship is no candidate. It still counts as unread."""
    return (
        record["answer"] in (AnswerKind.CONCEPT, AnswerKind.NO_CONCEPT)
        and record["verdicts"]["check"]["outcome"] in (CheckOutcome.ACCEPT, CheckOutcome.BAND)
        and record["proposed"]["readers"] != ["sample"]
    )


PARTS = {"validity": validity, "ncbi": ncbi}
