"""Embedding a vocabulary's names into a table of their own."""

from typing import Any

from django.db import connection, transaction
from pgvector import HalfVector
from psycopg import Cursor
from psycopg.sql import SQL, Identifier, Literal

from pipeline.text.wording import wording
from reviewapp.errors import UserError
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.models import VectorSet

_BATCH = 2048
_MAX_DIMENSION = 4000  # pgvector's limit for an HNSW index on halfvec


def embed(job: VectorSet) -> None:
    twin = _twin(job)
    dimension = twin.dimension if twin else loading.encoder(job.encoder).dimension
    if dimension > _MAX_DIMENSION:
        raise UserError(f"{job.encoder} makes vectors of {dimension} numbers; the limit is {_MAX_DIMENSION}.")
    table = Identifier(job.table)
    with transaction.atomic(), connection.connection.cursor() as cursor:
        cursor.execute(SQL("DROP TABLE IF EXISTS {}").format(table))
        cursor.execute(
            SQL(
                "CREATE TABLE {} (code text NOT NULL, name text NOT NULL, matched text NOT NULL,"
                " embedding halfvec({}) NOT NULL, lineage text[] NOT NULL)"
            ).format(table, Literal(dimension))
        )
        if twin:
            cursor.execute(SQL("INSERT INTO {} TABLE {}").format(table, Identifier(twin.table)))
            job.progress = job.total = cursor.rowcount
        else:
            _encode_into(cursor, job)
        cursor.execute("SET LOCAL maintenance_work_mem = '1GB'")
        # pgvector before 0.8.2 can overrun a buffer in a parallel build.
        cursor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
        cursor.execute(SQL("CREATE INDEX ON {} USING hnsw (embedding halfvec_ip_ops)").format(table))
        cursor.execute(SQL("ANALYZE {}").format(table))
        job.finish(dimension=dimension)


def _twin(job: VectorSet) -> VectorSet | None:
    """The vectors of the very same file under the same encoder, if another project has them."""
    checksum = job.vocabulary.checksum
    same = VectorSet.objects.filter(vocabulary__checksum=checksum, encoder=job.encoder)
    return same.filter(state=VectorSet.State.DONE).first() if checksum else None


def _encode_into(cursor: Cursor[Any], job: VectorSet) -> None:
    vocabulary, encoder = loading.vocabulary(job.vocabulary), loading.encoder(job.encoder)
    names = [
        (name, concept)
        for concept in vocabulary.usable
        for name in {wording(name): name for name in reversed(concept.names)}.values()
    ]
    # Names of like length share a batch, which wastes the least work on padding.
    names.sort(key=lambda pair: len(pair[0]))
    job.total = len(names)
    with cursor.copy(SQL("COPY {} FROM STDIN (FORMAT BINARY)").format(Identifier(job.table))) as copy:
        # A halfvec's binary form is passed as bytes, so the connection needs no adapter for the type.
        copy.set_types(["text", "text", "text", "bytea", "text[]"])
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            vectors = encoder.encode([name for name, _ in batch])
            for (name, concept), vector in zip(batch, vectors, strict=True):
                lineage = list(vocabulary.lineage(concept.code))
                copy.write_row((concept.code, concept.name, name, HalfVector(vector).to_binary(), lineage))
            job.progress = start + len(batch)
