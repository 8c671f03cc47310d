"""One run's own records, whatever people have decided since."""

from collections import defaultdict
from collections.abc import Iterator

from pipeline.documents import Status
from pipeline.formats.writers import native
from pipeline.formats.writers.entries import ExportEntry, ExportItem, ReadingSummary
from pipeline.formats.writers.folder import json_line
from pipeline.formats.writers.merging import merged
from pipeline.layers.refusal import Condition
from reviewapp.exports import run_output
from reviewapp.projects.models import Document
from reviewapp.runs.models import Run


def run_lines(*runs: Run) -> Iterator[str]:
    """A native line, without its line end, for every document, failed ones too.

    Several runs are of different entity types, on the same documents.
    """
    for documents in run_output.batches(Document.objects.filter(work__run=runs[0])):
        for parts in zip(*(_entries(run, documents) for run in runs), strict=True):
            yield json_line(native.fields(merged(parts, len(runs))))[:-1].decode()


def _entries(run: Run, documents: list[Document]) -> Iterator[ExportEntry]:
    readings, items = run_output.readings(run.work.filter(document__in=documents)), _items(run, documents)
    for each in documents:
        yield ExportEntry(
            each.key,
            each.text,
            sorted(items[each.pk], key=lambda item: (not item.segments, item.segments)),
            corpus=run.corpus.name,
            metadata=each.metadata,
            reading=readings.get(each.pk, ReadingSummary()),
            label=run.project.type_name,
        )


def _items(run: Run, documents: list[Document]) -> dict[int, list[ExportItem]]:
    records = run.records.filter(document__in=documents).order_by("pk")
    rows = list(records.values_list("pk", "document", "shipped", "conditions", "code", "further_codes"))
    proposals = run_output.Proposals(pk for pk, *_ in rows)
    names = run_output.names(
        {(run.vocabulary_id, code) for *_, first, more in rows for code in (first, *more)}
    )
    items = defaultdict(list)
    for pk, document, shipped, conditions, *_ in rows:
        said = proposals.of(pk)
        assert said, "A record is stored with its answer."
        items[document].append(
            ExportItem(
                said.segments,
                said.quote,
                Status.SHIPPED if shipped else Status.HELD,
                said.answer,
                said.codes,
                tuple(names.get((run.vocabulary_id, code), "") for code in said.codes),
                said.denied,
                proposal=said,
                certified=Condition.CERTIFIED in conditions,
                label=run.project.type_name,
                attributes=said.attributes,
            )
        )
    return items
