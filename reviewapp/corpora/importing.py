"""A worker's import of a corpus: streamed, in batches, and in one transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import orjson
from django.db import connection, transaction

from pipeline import documents as values
from pipeline.formats import FormatError, Report, limits
from pipeline.formats.corpus import read_corpus_files
from pipeline.formats.problem_file import FiledReport, filed_report
from pipeline.formats.report import listed, shown
from reviewapp.corpora.corrections import Corrections
from reviewapp.corpora.import_plan import ImportPlan, Labels
from reviewapp.corpora.proposals import ProposalWriter
from reviewapp.corpora.whole_texts import require_column
from reviewapp.jobs import dispatch
from reviewapp.projects import metadata, stored_files
from reviewapp.projects.digests import digest
from reviewapp.projects.models import Corpus, CorpusUpload, Document, Project
from reviewapp.runs.models import Arrival

_BATCH_DOCUMENTS = 2000
_BATCH_CHARACTERS = 4_000_000
_TABLE = Document._meta.db_table
_COUNTS = ("added", "known", "gold_mentions", "corrections", "completed", "proposals")


def import_corpus(upload: CorpusUpload) -> None:
    with filed_report() as report:
        _import(upload, report)


def _import(upload: CorpusUpload, report: FiledReport) -> None:
    reading = stored_files.UploadStreams(upload)
    try:
        with transaction.atomic():
            plan = ImportPlan(upload, report)
            writer = _Writer(upload, report, plan)
            documents = read_corpus_files(reading.files, report, label=upload.label, choices=upload.choices)
            for batch in _batches(map(plan.as_imported, islice(documents, upload.limit))):
                for column in filter(None, (upload.code_column, upload.score_column)):
                    require_column(column, report.columns)
                writer.write(batch)
                reading.publish()
            upload.finish_with(report, corpus=writer.corpus, **writer.end())
            writer.queue_coding(upload)
    except FormatError as error:
        with transaction.atomic():
            upload.finish_with(report, str(error))


def _batches(documents: Iterable[values.Document]) -> Iterator[list[values.Document]]:
    batch, characters = [], 0
    for document in documents:
        batch.append(document)
        characters += len(document.text) + sum(map(len, document.metadata.values()))
        if len(batch) >= _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _of(labels: Labels, documents: dict[int, values.Document]) -> dict[int, values.Document]:
    return documents if labels is None else {pk: each.of_labels(labels) for pk, each in documents.items()}


class _Writer:
    def __init__(self, upload: CorpusUpload, report: Report, plan: ImportPlan) -> None:
        labels = plan.labels_by_type()
        system = plan.system() if upload.as_proposals else ""
        corpora = upload.project.corpora
        self.corpus: Corpus = (
            upload.corpus or corpora.filter(name=upload.name).first() or corpora.create(name=upload.name)
        )
        self._newest: int = self.corpus.documents.order_by("pk").values_list("pk", flat=True).last() or 0
        self._spellings = metadata.Spellings(upload.project)
        self._report, self._tally = report, Counter[str]()
        self._as_corrections, self._as_proposals = upload.as_corrections, upload.as_proposals
        self._corrections = [
            (Corrections(upload.uploaded_by, each), own)
            for each, own in labels.items()
            if upload.as_corrections
        ]
        self._proposals = [
            (ProposalWriter(upload, each, system), own) for each, own in labels.items() if upload.as_proposals
        ]
        self._may_have_code_column = upload.project.whole_text and not upload.code_column
        self._unnamed = upload.project.type_name if upload.project.other_types else ""

    def write(self, batch: list[values.Document]) -> None:
        # The reader gives no id twice, so only what was there before this import can be met again.
        batch = self._identified(batch) if self._newest else batch
        stored = self._stored([each.id for each in batch]) if self._newest else {}
        new, known = [each for each in batch if each.id not in stored], []
        for document in batch:
            if (row := stored.get(document.id)) and row.text == document.text:
                known.append((row, document))
            elif row:
                cause = "the corpus already has this id with another text, which stays as it is"
                self._report.skip(f"document {shown(document.id)}", cause)
        self._copy(new)
        self._give_metadata(known)
        self._tally.update(added=len(new), known=len(known))
        if self._as_corrections:
            marked = {each.id: each for each in new if each.annotations is not None or each.rejections}
            added = {row.pk: marked[key] for key, row in self._stored(list(marked)).items()}
            again = {row.pk: each for row, each in known}
            for corrections, labels in self._corrections:
                self._tally += corrections.write(_of(labels, added), _of(labels, again), self._report)
        else:
            self._give_gold(known)
        if self._as_proposals:
            predicted = {each.id: each for each in new if each.predictions is not None}
            by_pk = {row.pk: predicted[key] for key, row in self._stored(list(predicted)).items()}
            by_pk |= {row.pk: each for row, each in known if each.predictions is not None}
            self._tally["predicted"] += len(by_pk)
            for proposals, labels in self._proposals:
                self._tally["proposals"] += proposals.write(_of(labels, by_pk), self._report)

    def end(self) -> dict[str, Any]:
        if self._as_proposals:
            if not self._tally["proposals"]:
                raise FormatError(f"No proposal could be read from the file. {self._why_no_proposal()}")
            self._report.predictions.clear()  # They were read, so they are no omission.
            if (read := self._tally["predicted"]) < (every := self.corpus.documents.count()):
                self._report.note(
                    f"The file has predictions for {read:,} of the corpus's {every:,} documents. "
                    "Their run has no others."
                )
        if unreviewed := self._tally["not_gold"]:
            self._report.notes.append(
                f"Documents that got no gold, since people had not marked all of their text: {unreviewed:,}. "
                "What people did decide there can be imported as earlier corrections."
            )
        if gained := self._tally["gained_metadata"]:
            self._report.notes.append(f"Documents that were already there, and gained metadata: {gained:,}.")
        if self._tally["added"] >= _BATCH_DOCUMENTS:
            # Until autovacuum comes by, the planner would take the corpus for empty.
            with connection.cursor() as cursor:
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {_TABLE} (id, corpus_id, key)")
        return {name: self._tally[name] for name in _COUNTS}

    def _why_no_proposal(self) -> str:
        report = self._report
        if skipped := next((each for each in report.problems if each.skipped), None):
            return f"At {skipped.place}, {skipped.cause}."
        others = [name for name in report.columns if name not in report.roles.values()]
        if others and self._may_have_code_column:
            return f"If its codes are in a column, name it. It has: {listed(others)}."
        return "It marks none for this project."

    def queue_coding(self, upload: CorpusUpload) -> None:
        """As a job of its own: it locks runs, which a transaction that holds documents must not."""
        for proposals, _ in self._proposals:
            proposals.queue_run()
        is_automatic = Project.objects.filter(pk=upload.project_id, codes_new_documents=True).exists()
        if is_automatic and self._newest and self._tally["added"]:
            dispatch.enqueue(Arrival.objects.create(upload=upload, after_document=self._newest))

    def _identified(self, batch: list[values.Document]) -> list[values.Document]:
        """A row's number is no identity, as rows move and files are renamed. Its text is."""
        digests = {each.id: digest(each.text) for each in batch if each.numbered}
        if not digests:
            return batch
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT digest, key FROM {self._texts} WHERE digest = ANY(%s)", [list(digests.values())]
            )
            keys = dict(cursor.fetchall())
        taken = self._stored(list(digests))

        def identified(document: values.Document) -> values.Document:
            row = taken.get(document.id)
            if not document.numbered or (row and row.text == document.text):
                return document
            own = digests[document.id]
            free = f"{document.id[: limits.ID_CHARACTERS - 9]}-{own[:8]}" if row else document.id
            return replace(document, id=keys.get(own, free))

        return [identified(each) for each in batch]

    @cached_property
    def _texts(self) -> str:
        """A table of the digests of the texts that the corpus had before."""
        with connection.cursor() as cursor:
            cursor.execute(
                f"""
                DROP TABLE IF EXISTS pg_temp.earlier_texts;
                CREATE TEMPORARY TABLE earlier_texts ON COMMIT DROP AS
                    SELECT md5(text) AS digest, min(key) AS key FROM {_TABLE}
                    WHERE corpus_id = {self.corpus.pk:d} AND id <= {self._newest:d} GROUP BY 1;
                CREATE INDEX ON earlier_texts (digest); ANALYZE earlier_texts
                """
            )
        return "earlier_texts"

    def _stored(self, keys: list[str]) -> dict[str, Document]:
        # The planner has no statistics on a corpus that this transaction is filling, and would scan all of
        # it for each batch. OFFSET 0 holds it to one index look-up a key.
        query = f"""
            SELECT found.* FROM unnest(%s::text[]) AS wanted (key), LATERAL (
                SELECT id, key, text, metadata, gold FROM {_TABLE}
                WHERE corpus_id = %s AND key = wanted.key OFFSET 0
            ) found
        """
        return {row.key: row for row in Document.objects.raw(query, [keys, self.corpus.pk])}

    def _copy(self, documents: list[values.Document]) -> None:
        statement = f"COPY {_TABLE} (corpus_id, key, text, metadata, gold) FROM STDIN"
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            for each in documents:
                gold = None if self._as_corrections else self._gold(each)
                self._tally["gold_mentions"] += len(gold or ())
                written = None if gold is None else orjson.dumps(gold).decode()
                pairs = orjson.dumps(self._spellings.of(each.metadata)).decode()
                copy.write_row((self.corpus.pk, each.id, each.text, pairs, written))

    def _give_metadata(self, known: list[tuple[Document, values.Document]]) -> None:
        gained = {}
        for row, document in known:
            if document.metadata == row.metadata:
                continue
            had = {name.lower(): value for name, value in row.metadata.items()}
            if new := {name: value for name, value in document.metadata.items() if name.lower() not in had}:
                gained[row.pk] = orjson.dumps(self._spellings.of(new)).decode()
            other = [
                name for name, value in document.metadata.items() if had.get(name.lower(), value) != value
            ]
            if other:
                cause = f"the corpus already has another value for {listed(other)}, which stays"
                self._report.warn(f"document {shown(document.id)}", cause)
        if gained:
            self._tally["gained_metadata"] += len(gained)
            with connection.cursor() as cursor:
                cursor.execute(
                    f"UPDATE {_TABLE} SET metadata = metadata || more "
                    "FROM unnest(%s::bigint[], %s::jsonb[]) AS gained (document, more) WHERE id = document",
                    [list(gained), list(gained.values())],
                )

    def _give_gold(self, known: list[tuple[Document, values.Document]]) -> None:
        given = []
        for row, document in known:
            if (gold := self._gold(document)) is None:
                continue
            if row.gold is None:
                row.gold = gold
                given.append(row)
                self._tally["gold_mentions"] += len(gold)
            elif gold != row.gold:
                cause = "the corpus already has other gold mentions for this document, which stay"
                self._report.warn(f"document {shown(document.id)}", cause)
        Document.objects.bulk_update(given, ["gold"])

    def _gold(self, document: values.Document) -> list[dict[str, Any]] | None:
        """Gold is all of a text's mentions, as people marked them. A run's own records are not."""
        if document.annotations is None:
            return None
        whole = document.finished == ((0, len(document.text)),)
        if not (whole and all(each.by_people for each in document.annotations)):
            self._tally["not_gold"] += 1
            return None
        return [
            {
                "spans": [list(span) for span in mention.segments],
                "codes": list(mention.codes),
                "denied": mention.denied,
                "label": mention.label or self._unnamed,
                **({"attributes": dict(mention.attributes)} if mention.attributes else {}),
            }
            for mention in document.annotations
        ]
