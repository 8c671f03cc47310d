"""Negation, time and subject in clinical sentences, from the cues alone and with the file's own mentions."""

import json
from collections.abc import Iterator, Sequence

from benchmarks import paths
from benchmarks.figures import Figure
from pipeline.attribute import SUBJECT, TIME, as_choices
from pipeline.config import Config
from pipeline.context import Context
from pipeline.documents import Annotation, Document
from pipeline.measure.counts import MatchCounts
from pipeline.process import process
from pipeline.records import Mention, Menu
from pipeline.text.spans import as_segments
from pipeline.vocabulary import Vocabulary

SENTENCES = paths.DATA / "context" / "development.jsonl"
_TARGETS = {"negation": 0.96, "past": 0.78, "hypothetical": 0.80, "other": None}
_CONFIG = Config("findings", given=True, attributes=(TIME, SUBJECT))

Pairs = Sequence[tuple[Annotation, Mention]]


class _NoConcepts:
    """The sentences have no codes, so nothing is linked and no encoder is needed."""

    def nearest(self, texts: Sequence[str], count: int) -> list[Menu]:
        return [() for _ in texts]


def measure() -> Iterator[Figure]:
    """The cues were written from the first half only, so the second half shows how they carry over."""
    coded = [coded_mentions(document) for document in sentences()]
    half = len(coded) // 2
    for kind, target in _TARGETS.items():
        for name, part in (("", coded), (", first half", coded[:half]), (", second half", coded[half:])):
            f1 = counts([pair for pairs in part for pair in pairs], kind).f1
            yield Figure(f"Context, F1 for {kind}{name}", f1, at_least=None if name else target)


def sentences() -> list[Document]:
    rows = map(json.loads, SENTENCES.read_text(encoding="utf-8").splitlines())
    return [
        Document(
            row["id"],
            row["text"],
            tuple(
                Annotation(
                    as_segments(each["spans"]),
                    denied=each["denied"],
                    attributes=as_choices(each["attributes"]),
                )
                for each in row["mentions"]
            ),
        )
        for row in rows
    ]


def coded_mentions(document: Document) -> Pairs:
    records = process(Context(document, _CONFIG, Vocabulary(()), _NoConcepts())).records
    found = {record.mention.segments: record.mention for record in records}
    return [(gold, found[gold.segments]) for gold in document.annotations or ()]


def counts(pairs: Pairs, kind: str) -> MatchCounts:
    def has(mention: Annotation | Mention) -> bool:
        return mention.denied if kind == "negation" else kind in dict(mention.attributes).values()

    said = [(has(gold), has(ours)) for gold, ours in pairs]
    return MatchCounts(
        matched=sum(map(all, said)),
        predicted=sum(ours for _, ours in said),
        gold=sum(gold for gold, _ in said),
    )
