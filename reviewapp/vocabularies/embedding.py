"""Embedding a vocabulary's names into a table of their own."""

from django.db import connection, transaction
from pgvector import HalfVector
from psycopg import sql

from pipeline.text.wording import wording
from reviewapp.errors import UserError
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.models import VectorSet

_BATCH = 2048
_MAX_DIMENSION = 4000  # pgvector's limit for an HNSW index on halfvec


def embed(job: VectorSet) -> None:
    vocabulary = loading.vocabulary(job.vocabulary)
    # Names of like length share a batch, which wastes the least work on padding.
    names = sorted(
        (
            (name, concept.code)
            for concept in vocabulary.usable
            for name in {wording(name): name for name in reversed(concept.names)}.values()
        ),
        key=lambda pair: len(pair[0]),
    )
    job.total = len(names)
    encoder = loading.encoder(job.encoder)
    if encoder.dimension > _MAX_DIMENSION:
        raise UserError(
            f"{job.encoder} makes vectors of {encoder.dimension} numbers; the limit is {_MAX_DIMENSION}."
        )
    table = sql.Identifier(job.table)
    with transaction.atomic(), connection.connection.cursor() as cursor:
        cursor.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(table))
        cursor.execute(
            sql.SQL(
                "CREATE TABLE {} (code text NOT NULL, name text NOT NULL, matched text NOT NULL,"
                " embedding halfvec({}) STORAGE PLAIN NOT NULL, lineage text[] NOT NULL)"
            ).format(table, sql.Literal(encoder.dimension))
        )
        with cursor.copy(sql.SQL("COPY {} FROM STDIN (FORMAT BINARY)").format(table)) as copy:
            # A halfvec's binary form is passed as bytes, so the connection needs no adapter for the type.
            copy.set_types(["text", "text", "text", "bytea", "text[]"])
            for start in range(0, len(names), _BATCH):
                batch = names[start : start + _BATCH]
                for (name, code), vector in zip(batch, encoder.encode([n for n, _ in batch]), strict=True):
                    embedding = HalfVector(vector).to_binary()
                    copy.write_row(
                        (code, vocabulary[code].name, name, embedding, list(vocabulary.lineage(code)))
                    )
                job.progress = start + len(batch)
        cursor.execute("SET LOCAL maintenance_work_mem = '1GB'")
        # pgvector before 0.8.2 can overrun a buffer in a parallel build.
        cursor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
        cursor.execute(sql.SQL("CREATE INDEX ON {} USING hnsw (embedding halfvec_ip_ops)").format(table))
        cursor.execute(sql.SQL("ANALYZE {}").format(table))
        job.finish(dimension=encoder.dimension)
