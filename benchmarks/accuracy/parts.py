"""Only `ablation` and `base` may guide a change: they use the tuning documents. The others only score."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from benchmarks.accuracy import tasks
from benchmarks.accuracy.coding import accuracy, examples_of, learned_from, training_context, without_labels
from benchmarks.accuracy.learners import minutes_of_training, trained
from benchmarks.accuracy.retrieval import STOCK, Retrieval, index_of
from benchmarks.accuracy.tasks import Task
from benchmarks.certificate.trials import audited_by_gold
from benchmarks.figures import Figure
from benchmarks.paths import HPO
from pipeline.config import MENU_LINES
from pipeline.embedding.adaptation import adapt
from pipeline.embedding.encoder import SentenceEncoder
from pipeline.layers.refusal import DEFAULT_RULE, conditions_met
from pipeline.learning import trust
from pipeline.learning.training import out_of_fold
from pipeline.measure.matching import Kind
from pipeline.text.wording import wording
from pipeline.vocabulary import Vocabulary

_LAY_SYNONYM = re.compile(r'^synonym: "(.*?)" \w+ layperson', re.MULTILINE)


def lay() -> Iterator[Figure]:
    vocabulary, withheld = _without_lay_synonyms()
    for label, adapted, targets in (("stock", False, (None, None)), ("adapted", True, (0.48, 0.90))):
        menus = index_of(vocabulary, adapted=adapted).nearest([words for words, _ in withheld], MENU_LINES)
        lines = [
            [line.code == code for line in menu] for menu, (_, code) in zip(menus, withheld, strict=True)
        ]
        name = f"{len(withheld):,} lay wordings, {label} encoder"
        yield Figure(f"{name}: first", fmean(each[0] for each in lines), at_least=targets[0])
        yield Figure(f"{name}: on the menu", fmean(map(any, lines)), at_least=targets[1])


def _without_lay_synonyms() -> tuple[Vocabulary, list[tuple[str, str]]]:
    """Of every term whose number divides by 4. Those that are then no name of it are asked, with its code."""
    stanzas = HPO.read_text(encoding="utf-8").split("[Term]\nid: ")[1:]
    lay_names = {stanza.split()[0]: _LAY_SYNONYM.findall(stanza) for stanza in stanzas}
    concepts, withheld = [], []
    for concept in tasks.concepts(HPO):
        if concept.active and int(concept.code.removeprefix("HP:")) % 4 == 0:
            taken = lay_names[concept.code]
            concept = replace(concept, synonyms=tuple(name for name in concept.synonyms if name not in taken))
            names = set(map(wording, concept.names))
            withheld += [(words, concept.code) for words in taken if wording(words) not in names]
        concepts.append(concept)
    return Vocabulary(concepts), withheld


def unlabelled() -> Iterator[Figure]:
    for task, target in zip(tasks.every_task(), (0.70, 0.75, 0.55, 0.77), strict=True):
        exact = accuracy(without_labels(task), task.scored).exact
        yield Figure(f"{task.name}: precision", exact.precision)
        yield Figure(f"{task.name}: recall", exact.recall)
        yield Figure(f"{task.name}: F1", exact.f1, at_least=target)


def ablation() -> Iterator[Figure]:
    for task in tasks.every_task():
        for label, coder in (
            ("all parts", without_labels(task)),
            ("stock encoder", without_labels(task, adapted=False)),
            ("no similar phrases", without_labels(task, similar_phrases=False)),
        ):
            yield Figure(f"{task.name}, {label}: F1", accuracy(coder, task.tuning).exact.f1)


def few() -> Iterator[Figure]:
    yield from _learned(tasks.ncbi(), 50, 0.79)
    yield from _learned(tasks.ncbi(), 200, 0.82)


def _learned(task: Task, count: int, target: float, shared_names: float | None = None) -> Iterator[Figure]:
    name = f"{task.name}, after {count} documents"
    training, examples = training_context(task), examples_of(task, task.train[:count])
    scores = accuracy(learned_from(training, examples), task.scored)
    yield Figure(f"{name}: training", minutes_of_training(training, examples), "min", at_most=15)
    yield Figure(f"{name}: precision", scores.exact.precision)
    yield Figure(f"{name}: recall", scores.exact.recall)
    yield Figure(f"{name}: F1", scores.exact.f1, at_least=target)
    shipped = [kind is Kind.RIGHT for record, kind in scores.records if DEFAULT_RULE.ships(record)]
    yield Figure(f"{name}: share that Corroborated ships", len(shipped) / len(scores.records))
    yield Figure(f"{name}: right among those", fmean(shipped))
    if shared_names:
        found = ((record, kind) for record, kind in scores.records if kind in (Kind.RIGHT, Kind.WRONG_CODE))
        shared = [
            kind is Kind.RIGHT
            for record, kind in found
            if len(task.vocabulary.named(record.mention.words)) > 1
        ]
        yield Figure(f"{name}: right where the name is shared", fmean(shared), at_least=shared_names)


def certified() -> Iterator[Figure | str]:
    """Trust is fitted as the app fits it: on each half of the training set, read after the other half."""
    task = tasks.ncbi()
    training, examples = training_context(task), examples_of(task, task.train)
    model = trust.fit(out_of_fold(training, examples, with_learner=True, trainer=trained))
    assert model
    records = accuracy(learned_from(training, examples), task.scored).records
    shippable = [(model.score(each), kind is Kind.RIGHT) for each, kind in records if conditions_met(each)]
    yield from audited_by_gold(shippable, len(records), target=0.72)


def base_model() -> Iterator[Figure]:
    task = tasks.ncbi()
    examples, develop = examples_of(task, task.train[:50]), task.tuning[:100]
    for name in (STOCK, "answerdotai/ModernBERT-base"):
        training = training_context(task, name)
        coder, started = learned_from(training, examples), time.process_time()
        yield Figure(f"{name}, after 50 abstracts: F1 on NCBI develop", accuracy(coder, develop).exact.f1)
        yield Figure(f"{name}: an abstract", (time.process_time() - started) / len(develop), "CPU s")
        yield Figure(f"{name}: training", minutes_of_training(training, examples), "min")


def adapting() -> Iterator[Figure]:
    """Afresh each time. The stock vectors are there already, as they are when a worker starts on it."""
    concepts = tasks.ncbi().vocabulary.usable
    stock, encoder = Retrieval(concepts, adapted=False), SentenceEncoder(STOCK)
    rows = {wording(name): n for n, (_, name) in enumerate(stock.names)}
    started = time.monotonic()
    adapt(encoder, concepts, lambda names: stock.vectors[[rows[wording(each)] for each in names]])
    encoder.encode([name for _, name in stock.names])
    yield Figure(
        "Adapting to MEDIC, and embedding its names again",
        (time.monotonic() - started) / 60,
        "min",
        at_most=8,
    )


PARTS = {
    "lay": lay,
    "unlabelled": unlabelled,
    "few": few,
    "ncbi": lambda: _learned(tasks.ncbi(), len(tasks.ncbi().train), 0.84),
    "certified": certified,
    "bc5cdr": lambda: _learned(tasks.bc5cdr(), len(tasks.bc5cdr().train), 0.83),
    "places": lambda: _learned(tasks.places(), 100, 0.72, shared_names=0.80),
    "ablation": ablation,
    "base": base_model,
    "adapting": adapting,
}
