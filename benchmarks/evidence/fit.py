"""`python -m benchmarks.evidence.fit` fits the built-in judge's weights, on tuning documents only."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from benchmarks.accuracy import tasks
from benchmarks.accuracy.coding import Coder, examples_of, learned_from, training_context, without_labels
from benchmarks.accuracy.fit import Row, logistic, store
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.judges.assessment import features
from pipeline.layers.vocabulary_check import checked
from pipeline.learning.trust import as_annotation
from pipeline.linking.link import Linker
from pipeline.measure.matching import Kind
from pipeline.measure.scoring import score_document
from pipeline.passes.first import first_pass
from pipeline.readers.reading import in_context
from pipeline.records import Mention, Record
from pipeline.text.spans import overlap
from pipeline.text.words import words

_PENALTY_C = 0.1
# Of the other phrases, which stand for what a language model quotes.
_OTHER_WEIGHT, _EVERY_NTH_WORD = 0.2, 30


def rows(coder: Coder, documents: Iterable[Document], weight: float) -> Iterator[tuple[str, Row]]:
    """Each with the part of the assessment that it is for."""
    for document in documents:
        coded, context = first_pass(coder(document))
        gold = document.annotations or ()
        for records, share in (
            (coded.records, 1),
            (_others(context, document, coded.records), _OTHER_WEIGHT),
        ):
            matches = score_document(list(map(as_annotation, records)), gold, context.vocabulary).matches
            for record, match in zip(records, matches, strict=True):
                own, exact = features(context, record), match.kind in (Kind.RIGHT, Kind.WRONG_CODE)
                yield "mention", Row(own, match.gold is not None, weight * share)
                if match.gold is not None:
                    yield "boundary", Row(own, exact, weight * share)
                if exact and as_annotation(record).answered:
                    yield "line", Row(own, match.kind is Kind.RIGHT, weight * share)


def _others(context: Context, document: Document, records: Iterable[Record]) -> list[Record]:
    """What the first pass leaves: gold mentions that it missed, and a sample of short runs of words."""
    text, found = context.text, words(context.text)
    places = [each.segments for each in document.annotations or () if len(each.segments) == 1]
    runs = (found[at : at + 1 + at // _EVERY_NTH_WORD % 3] for at in range(0, len(found), _EVERY_NTH_WORD))
    places += [((run[0].start, run[-1].end),) for run in runs]
    taken = [record.mention.segments for record in records]
    scored, mentions = context.span_probabilities, []
    for place in places:
        if not any(overlap(place, other) for other in taken):
            taken.append(place)
            confidence = None if scored is None else scored.get(place, 0.0)
            mention = Mention(place, text[slice(*place[0])], frozenset(), confidence=confidence)
            mentions.append(in_context(context, mention))
    linker = Linker(context, mentions)
    return [checked(context, linker.link(mention)) for mention in mentions]


def without_a_tagger() -> Iterator[tuple[str, Row]]:
    for task in tasks.every_task():
        yield from rows(without_labels(task), task.tuning, task.weight)


def with_a_tagger() -> Iterator[tuple[str, Row]]:
    ncbi, places = tasks.ncbi(), tasks.places()
    for task, count, documents in (
        (ncbi, 50, ncbi.tuning[:100] + ncbi.train[-100:]),
        (ncbi, 200, ncbi.tuning[:100] + ncbi.train[-100:]),
        (places, 100, places.train[100:]),
    ):
        coder = learned_from(training_context(task), examples_of(task, task.train[:count]))
        yield from ((f"{part}_with_tagger", row) for part, row in rows(coder, documents, 1))


def fit(found: Iterable[tuple[str, Row]]) -> None:
    by_part: dict[str, list[Row]] = defaultdict(list)
    for part, row in found:
        by_part[part].append(row)
    for part, own in by_part.items():
        store(
            f"judge_{part}",
            {name: value for name, value in logistic(own, _PENALTY_C).items() if abs(value) >= 0.03},
        )


if __name__ == "__main__":
    fit(without_a_tagger())
    fit(with_a_tagger())
