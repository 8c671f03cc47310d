"""Making an export as a user would, and opening it."""

import io
import json
import zipfile

from reviewapp import job_kinds
from reviewapp.exports import services
from reviewapp.exports.models import Export
from reviewapp.exports.options import Options
from reviewapp.review import completing
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.marks import marks


def export(user, name="", **options):
    project = user.memberships.earliest("pk").project
    row = services.start_export(user=user, project=project, options=Options(**options), name=name)
    job_kinds.perform(Export, row.pk)
    row.refresh_from_db()
    assert row.ready, row.error
    return row


def content(row, file="data.jsonl"):
    return b"".join(services.download(user=row.requested_by, export=row, file=file).chunks)


def lines(row, file="data.jsonl"):
    return [json.loads(line) for line in content(row, file).decode().splitlines()] if row.data_files else []


def quotes(row):
    return [mention["quote"] for line in lines(row) for mention in line["mentions"] or ()]


def unzipped(row, folder):
    zipfile.ZipFile(io.BytesIO(content(row, None))).extractall(folder)
    return folder / row.slug


def mark_complete(user, document):
    stretch = (0, len(document.text))
    seen = completing.fingerprint(
        marks(
            document.corpus.project, document, live_decisions_of(document.corpus.project, document), stretch
        )
    )
    completing.complete(
        user=user, project=document.corpus.project, document_id=document.pk, stretch=stretch, seen=seen
    )
