"""A logistic regression for each attribute, over a mention's words, its neighbours and what the cues say."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.attribute import Attribute
from pipeline.config import Config
from pipeline.text.scope import Cued, read_cues
from pipeline.text.spans import Segments, extent
from pipeline.text.words import sentence_around, words
from pipeline.training_examples import TrainingExample

Features = Mapping[str, float]

_FEWEST_OF_A_CHOICE, _FEWEST_MENTIONS, _MOST_MENTIONS = 5, 20, 20_000
_FOLDS = 5
_NEAR, _FAR, _MOST_OWN_WORDS = 3, 10, 60
# A larger value is penalised less, so the cues lead until the examples show better.
_CUE_VALUE, _FAR_VALUE = 3.0, 0.5
_INVERSE_PENALTY = 3.0
_LEAST_WEIGHT = 0.005


@dataclass(frozen=True)
class AttributeClassifier:
    attribute: str
    choices: tuple[str, ...]
    """Those of which it had enough examples."""
    bias: tuple[float, ...]
    weights: dict[str, tuple[float, ...]]
    """By feature, one for each choice."""

    def predict(self, features: Features, cued: str = "") -> tuple[str, float] | None:
        """The likeliest choice and its probability. None where a cue gives a choice that it never learned."""
        if cued and cued not in self.choices:
            return None
        scores = np.array(self.bias)
        for name in sorted(features.keys() & self.weights.keys()):
            scores += features[name] * np.array(self.weights[name])
        odds = np.exp(scores - scores.max())
        return self.choices[int(odds.argmax())], float(odds.max() / odds.sum())


@dataclass(frozen=True, slots=True)
class _Row:
    features: Features
    cued: str
    """The cues' choice, or empty if they are silent."""
    choice: str
    fold: int


def features_of(text: str, segments: Segments, cued: Cued, attribute: str) -> Features:
    """Stored classifiers go by these names."""
    start, end = extent(segments)
    first, last = sentence_around(text, (start, end), reach=120) if text[start:end] else (start, end)
    features = {f"own {word.key}": 1.0 for word in words(text, (start, end))[:_MOST_OWN_WORDS]}
    for side, run in (("before", words(text, (first, start))[::-1]), ("after", words(text, (end, last)))):
        features |= {f"{side} {word.key}": _FAR_VALUE for word in run[:_FAR]}
        features |= {f"near {side} {word.key}": 1.0 for word in run[:_NEAR]}
        features[f"next {side} {run[0].key if run else ''}"] = 1.0
    if opinion := cued.opinion(attribute):
        features |= {f"cues {opinion.choice}": _CUE_VALUE, f"cue {opinion.cue.casefold()}": 1.0}
    return features | ({"denied": 1.0} if cued.denied else {})


def train_classifiers(config: Config, examples: Iterable[TrainingExample]) -> tuple[AttributeClassifier, ...]:
    """One for each attribute that has enough examples, if it errs no more than the cues on unseen texts."""
    rows: dict[Attribute, list[_Row]] = {attribute: [] for attribute in config.attributes}
    for example in examples if rows else ():
        for attribute, row in _rows(config, example):
            rows[attribute].append(row)
    trained = (_validated(attribute, each[-_MOST_MENTIONS:]) for attribute, each in rows.items())
    return tuple(filter(None, trained))


def _rows(config: Config, example: TrainingExample) -> Iterator[tuple[Attribute, _Row]]:
    fold = example.fold("attributes", _FOLDS)
    for mention in (each for each in example.mentions if each.segments and each.attributes):
        cued = read_cues(example.text, mention.segments, config.language, config.attributes, config.cues)
        for attribute in config.attributes:
            if (choice := dict(mention.attributes).get(attribute.name, "")) in attribute.choices:
                features = features_of(example.text, mention.segments, cued, attribute.name)
                opinion = cued.opinion(attribute.name)
                yield attribute, _Row(features, opinion.choice if opinion else "", choice, fold)


def _validated(attribute: Attribute, rows: Sequence[_Row]) -> AttributeClassifier | None:
    counts = Counter(row.choice for row in rows)
    learnable = {choice for choice, count in counts.items() if count >= _FEWEST_OF_A_CHOICE}
    if len(rows) < _FEWEST_MENTIONS or len(learnable) < 2:
        return None
    usable, gain, tested = [row for row in rows if row.choice in learnable], 0, 0
    for fold in range(_FOLDS):
        others = [row for row in usable if row.fold != fold]
        if len({row.choice for row in others}) < 2:
            continue
        classifier = _fitted(attribute, others)
        for row in (each for each in rows if each.fold == fold):
            by_cues = row.cued or attribute.choices[0]
            choice, _ = classifier.predict(row.features, row.cued) or (by_cues, 0)
            gain += (choice == row.choice) - (by_cues == row.choice)
            tested += 1
    # Examples that all come from one text cannot be tested.
    return _fitted(attribute, usable) if tested >= _FEWEST_MENTIONS and gain >= 0 else None


def _fitted(attribute: Attribute, rows: Sequence[_Row]) -> AttributeClassifier:
    # Imported here, since only training needs it.
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    columns = DictVectorizer()
    table = columns.fit_transform([row.features for row in rows])
    fit = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(table, [row.choice for row in rows])
    weights, bias = fit.coef_, fit.intercept_
    if len(fit.classes_) == 2:
        # With two choices, scikit-learn gives only the second one's weights.
        weights, bias = np.vstack([np.zeros_like(weights), weights]), np.append(0, bias)
    named = zip(columns.feature_names_, weights.T.round(4).tolist(), strict=True)
    return AttributeClassifier(
        attribute.name,
        tuple(map(str, fit.classes_)),
        tuple(bias.round(4).tolist()),
        {name: tuple(each) for name, each in named if max(map(abs, each)) >= _LEAST_WEIGHT},
    )
