"""`python -m benchmarks.accuracy.fit` fits pipeline/priors.json on the tuning documents of every task."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.accuracy.coding import without_labels
from benchmarks.accuracy.tasks import every_task
from pipeline import priors
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.learning.ranker_training import labelled_menus
from pipeline.linking import context_features
from pipeline.linking.prior import FEATURES
from pipeline.phrases.candidates import candidates
from pipeline.phrases.features import Features, PhraseFeatures

# Those that mean the same under every encoder, and need no memory.
_OF_LINES = (
    *("position", "is_preferred_name", "names", "depth", "above_first", "below_first"),
    *(name for name in FEATURES if name.startswith("any_name_")),
    *("preferred_name_letters", "preferred_name_same_words", "preferred_name_other_numeral"),
    *context_features.NAMES,
)
_PHRASE_C, _LINE_PENALTY = 0.3, 1.5


class Row(NamedTuple):
    features: Features
    right: bool
    weight: float


def _tuning(*encoders: bool) -> Iterator[tuple[Context, Document, float]]:
    """Each document once for each encoder, since the weights must serve stock and adapted ones alike."""
    for task in every_task():
        for adapted in encoders:
            coder = without_labels(task, adapted=adapted)
            yield from ((coder(each), each, task.weight / len(encoders)) for each in task.tuning)


def _phrase_rows() -> Iterator[Row]:
    for context, document, weight in _tuning(False):
        gold, phrases = {each.segments for each in document.annotations or ()}, list(candidates(context))
        features = PhraseFeatures(context, phrases)
        yield from (Row(features.of(phrase), (phrase.span,) in gold, weight) for phrase in phrases)


def logistic(rows: list[Row], penalty_c: float) -> Mapping[str, float]:
    columns, regression = (
        DictVectorizer(),
        LogisticRegression(C=penalty_c, fit_intercept=False, max_iter=1000),
    )
    table = columns.fit_transform([row.features for row in rows])
    regression.fit(table, [row.right for row in rows], [row.weight for row in rows])
    return dict(zip(columns.feature_names_, regression.coef_[0], strict=True))


def _line_weights() -> Mapping[str, float]:
    """A softmax over each menu. Where the words are a name, only the lines with that name compete."""
    columns, menus = [FEATURES.index(name) for name in _OF_LINES], []
    for context, document, weight in _tuning(False, True):
        for menu in labelled_menus(context, document.annotations or ()):
            named = menu.table[:, FEATURES.index("is_name")] > 0
            rivals = named if named.any() else ~named
            if (right := np.array(menu.right)[rivals]).any() and not right.all():
                menus.append((menu.table[rivals][:, columns], right, weight))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = _LINE_PENALTY * weights @ weights, 2 * _LINE_PENALTY * weights
        for table, right, weight in menus:
            scores = table @ weights
            total += weight * (logsumexp(scores) - logsumexp(scores[right]))
            gradient += weight * (softmax(scores) @ table - softmax(scores[right]) @ table[right])
        return float(total), gradient

    return dict(
        zip(_OF_LINES, minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x, strict=True)
    )


def store(model: str, weights: Mapping[str, float]) -> None:
    stored = json.loads(priors.PATH.read_text()) | {
        model: {k: round(float(v), 2) for k, v in weights.items()}
    }
    priors.PATH.write_text(json.dumps(stored, indent=1) + "\n")
    priors.weights.cache_clear()


if __name__ == "__main__":
    store("phrase", logistic(list(_phrase_rows()), _PHRASE_C))
    store("line", _line_weights())
