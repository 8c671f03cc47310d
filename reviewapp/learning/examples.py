"""Worked examples for the model reader, cut from complete text."""

from collections.abc import Iterator, Sequence
from itertools import islice

from django.db.models import Min

from pipeline.documents import Annotation
from pipeline.text.passages import passages
from pipeline.text.spans import Span, extent, overlap
from pipeline.training_examples import TrainingExample
from reviewapp.learning import training_examples
from reviewapp.projects.models import Project
from reviewapp.review import wordings
from reviewapp.review.models import Decision

EXAMPLES = 2
_EXAMPLE_BYTES = 400
_DOCUMENTS_TRIED = 20


def drawn(project: Project, up_to: int) -> list[tuple[str, list[Annotation]]]:
    """Short texts with their mentions, from the documents that were completed first.

    Later decisions then leave the prompt as it is, so a new run can reuse the model's replies.
    """
    completions = wordings.learnable_decisions(project, up_to).filter(kind=Decision.Kind.COMPLETE)
    earliest = completions.values("document").annotate(earliest=Min("pk")).order_by("earliest")
    ids = [each["document"] for each in earliest[:_DOCUMENTS_TRIED]]
    return list(islice(_examples(project, ids, up_to), EXAMPLES))


def _examples(project: Project, ids: Sequence[int], up_to: int) -> Iterator[tuple[str, list[Annotation]]]:
    taken = set()
    for example in training_examples.of_documents(project, ids, up_to):
        start, end, mentions = max(_excerpts(example), key=lambda each: len(each[2]), default=(0, 0, []))
        if mentions and example.id not in taken:
            taken.add(example.id)
            yield example.text[start:end], [_shifted(each, start) for each in mentions]


def _excerpts(example: TrainingExample) -> Iterator[tuple[int, int, list[Annotation]]]:
    """Whole sentences of the first complete stretch, with no mention running over their edges."""
    for begin, stop in example.complete[:1]:
        for passage in passages(example.text[begin:stop][: 20 * _EXAMPLE_BYTES], _EXAMPLE_BYTES):
            span = begin + passage.span[0], begin + passage.span[1]
            mentions = [each for each in example.mentions if overlap(each.segments, (span,))]
            if not passage.cuts and all(_within(extent(each.segments), span) for each in mentions):
                yield *span, mentions


def _within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _shifted(mention: Annotation, by: int) -> Annotation:
    return Annotation(tuple((start - by, end - by) for start, end in mention.segments), denied=mention.denied)
