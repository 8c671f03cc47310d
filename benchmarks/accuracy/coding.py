"""A task's documents through the pipeline, in this process, and their scores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from benchmarks.accuracy.retrieval import STOCK, index_of
from benchmarks.accuracy.tasks import Task
from pipeline.config import Config
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.learning.training import train
from pipeline.learning.training_context import TrainingContext
from pipeline.learning.trust import as_annotation
from pipeline.measure.counts import MatchCounts
from pipeline.measure.matching import Kind
from pipeline.measure.scoring import score_document
from pipeline.process import process
from pipeline.training_examples import TrainingExample

Coder = Callable[[Document], Context]


@dataclass(frozen=True)
class Accuracy:
    exact: MatchCounts
    """For exact span and code."""
    shared_names: list[bool]
    """Whether each record is right that lies on a gold span, and whose words name several concepts."""


def without_labels(task: Task, *, adapted: bool = True, similar_phrases: bool = True) -> Coder:
    config = Config(task.entity, branches=task.branches, similar_phrases=similar_phrases)
    index = index_of(task.vocabulary, adapted=adapted)
    return lambda document: Context(Document(document.id, document.text), config, task.vocabulary, index)


def learned_from(task: Task, documents: Sequence[Document]) -> Coder:
    config, index = (
        Config(task.entity, branches=task.branches, similar_phrases=True),
        index_of(task.vocabulary),
    )
    training = TrainingContext(config, task.vocabulary, index, index.encode, STOCK)
    examples = list({each.text: _example(task, each) for each in documents}.values())
    learner, memory = train(training, examples), training.memory(examples)
    return lambda document: training.context(TrainingExample(document.id, document.text, ()), memory, learner)


def accuracy(coder: Coder, documents: Iterable[Document]) -> Accuracy:
    exact, shared = MatchCounts(), []
    for document in documents:
        records, vocabulary = process(context := coder(document)).records, context.vocabulary
        score = score_document(list(map(as_annotation, records)), document.annotations or (), vocabulary)
        exact += score.counts.exact.coded
        shared += [
            match.kind is Kind.RIGHT
            for record, match in zip(records, score.matches, strict=True)
            if match.kind in (Kind.RIGHT, Kind.WRONG_CODE) and len(vocabulary.named(record.mention.words)) > 1
        ]
    return Accuracy(exact, shared)


def _example(task: Task, document: Document) -> TrainingExample:
    """With the vocabulary's own codes, as an import of corrections gives them."""
    mentions = []
    for each in document.annotations or ():
        codes = {found[0].code for code in each.codes if (found := task.vocabulary.resolve(code))}
        mentions.append(replace(each, codes=tuple(sorted(codes))))
    return TrainingExample(document.id, document.text, tuple(mentions), complete=((0, len(document.text)),))
