"""A worker's import of a corpus: streamed, in batches, and in one transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from django.db import connection, transaction
from psycopg.types.json import Jsonb

from pipeline import documents as values
from pipeline.formats import FormatError, Report, read_corpus
from pipeline.formats.limits import LISTED_PROBLEMS
from pipeline.formats.report import shown
from reviewapp.projects import stored_files
from reviewapp.projects.models import Corpus, CorpusUpload, Document
from reviewapp.review.importing import Corrections

_BATCH_DOCUMENTS = 2000
_BATCH_CHARACTERS = 4_000_000


def import_corpus(upload: CorpusUpload) -> None:
    report = Report()
    upload.progress, upload.total = 0, sum(file["size"] for file in upload.files)
    try:
        with transaction.atomic():
            corpus = _destination(upload)
            if len(upload.files) == 1:
                tally = _import_file(upload, upload.files[0], corpus, report, upload.limit)
            else:
                tally = _import_files(upload, corpus, report)
            upload.finish_with(
                report,
                corpus=corpus,
                added=tally["added"],
                known=tally["known"],
                gold_mentions=tally["gold_mentions"],
                corrections=tally["corrections"],
                completed=tally["completed"],
            )
    except FormatError as error:
        with transaction.atomic():
            upload.finish_with(report, str(error))


def _destination(upload: CorpusUpload) -> Corpus:
    # A project's imports take turns, so that a file sent twice at once makes one corpus. No row is locked.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended('corpus import', %s))", [upload.project_id]
        )
    corpora = upload.project.corpora
    return upload.corpus or corpora.filter(name=upload.name).first() or corpora.create(name=upload.name)


def _import_files(upload: CorpusUpload, corpus: Corpus, report: Report) -> Counter[str]:
    """Among several files, one that cannot be read is left out whole, and the others go in."""
    tally: Counter[str] = Counter()
    for file in upload.files:
        room = upload.limit and upload.limit - tally["read"]
        if room == 0:
            break
        part = Report()
        try:
            with transaction.atomic():
                tally += _import_file(upload, file, corpus, part, room)
        except FormatError as error:
            report.skip(file["name"], str(error).removesuffix("."))
        else:
            _absorb(report, part, file["name"])
    if not tally["read"]:
        raise FormatError(f"None of the {upload} could be read. {report.problems[0].cause}.")
    return tally


def _absorb(report: Report, part: Report, name: str) -> None:
    if part.format not in report.format:
        report.format = f"{report.format}, {part.format}".removeprefix(", ")
    report.skipped += part.skipped
    report.problem_count += part.problem_count
    listed = part.problems[: LISTED_PROBLEMS - len(report.problems)]
    report.problems += [replace(problem, place=f"{name}, {problem.place}") for problem in listed]
    report.notes += [f"{name}: {note}" for note in part.notes][: LISTED_PROBLEMS - len(report.notes)]


def _import_file(
    upload: CorpusUpload, file: stored_files.StoredFile, corpus: Corpus, report: Report, limit: int | None
) -> Counter[str]:
    tally: Counter[str] = Counter()
    before = upload.progress
    corrections = Corrections(upload.uploaded_by, upload.project) if upload.as_corrections else None
    with stored_files.opened(file) as stream:
        documents = read_corpus(stream, file["name"], report, label=upload.label)
        for batch in _batches(islice(documents, limit)):
            if corrections:
                tally += _write_corrections(corpus, batch, corrections, report)
            else:
                tally += _write(corpus, batch, report)
            upload.progress = before + stream.tell()
    upload.progress = before + file["size"]
    return tally


def _batches(documents: Iterable[values.Document]) -> Iterator[list[values.Document]]:
    batch, characters = [], 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) >= _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _write(corpus: Corpus, batch: list[values.Document], report: Report) -> Counter[str]:
    stored = _stored(corpus, [document.id for document in batch])
    new = [document for document in batch if document.id not in stored]
    _copy(corpus, new)
    tally = Counter(read=len(batch), added=len(new), gold_mentions=sum(len(d.annotations or ()) for d in new))
    given_gold = []
    for document in batch:
        if (row := stored.get(document.id)) is None:
            continue
        place, gold = f"document {shown(document.id)}", _gold(document)
        if row.text != document.text:
            report.skip(place, "the corpus already has this id with another text, which stays as it is")
            continue
        tally["known"] += 1
        if gold is not None and row.gold is None:
            row.gold = gold
            given_gold.append(row)
            tally["gold_mentions"] += len(gold)
        elif gold is not None and gold != row.gold:
            report.warn(place, "the corpus already has other gold mentions for this document, which stay")
    Document.objects.bulk_update(given_gold, ["gold"])
    return tally


def _write_corrections(
    corpus: Corpus, batch: list[values.Document], corrections: Corrections, report: Report
) -> Counter[str]:
    marked = {each.id: each for each in batch if each.annotations is not None or each.rejections}
    before = _stored(corpus, list(marked))
    tally = _write(corpus, [replace(each, annotations=None) for each in batch], report)
    added = _stored(corpus, [key for key in marked if key not in before])
    new = {added[key].pk: each for key, each in marked.items() if key in added}
    known = {row.pk: marked[key] for key, row in before.items() if row.text == marked[key].text}
    return tally + corrections.write(new, known, report)


def _stored(corpus: Corpus, keys: list[str]) -> dict[str, Document]:
    # The planner has no statistics on a corpus that this transaction is filling, and would scan all of
    # it for each batch. OFFSET 0 holds it to one index look-up a key.
    query = f"""
        SELECT found.* FROM unnest(%s::text[]) AS wanted (key), LATERAL (
            SELECT * FROM {Document._meta.db_table} WHERE corpus_id = %s AND key = wanted.key OFFSET 0
        ) found
    """
    return {row.key: row for row in Document.objects.raw(query, [keys, corpus.pk])}


def _copy(corpus: Corpus, documents: list[values.Document]) -> None:
    statement = f"COPY {Document._meta.db_table} (corpus_id, key, text, metadata, gold) FROM STDIN"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        for document in documents:
            gold = None if document.annotations is None else Jsonb(_gold(document))
            copy.write_row((corpus.pk, document.id, document.text, Jsonb(dict(document.metadata)), gold))


def _gold(document: values.Document) -> list[dict[str, Any]] | None:
    if document.annotations is None:
        return None
    return [
        {
            "spans": [list(span) for span in mention.segments],
            "codes": list(mention.codes),
            "denied": mention.denied,
            "label": mention.label,
        }
        for mention in document.annotations
    ]
