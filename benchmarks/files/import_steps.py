"""The steps of `importing` that need Django. Each runs in a process of its own, and prints JSON."""

import csv
import json
import random
import sys
import time
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files import File

from reviewapp import job_kinds
from reviewapp.accounts.models import User
from reviewapp.projects import stored_files
from reviewapp.projects.models import CorpusUpload, Document, Project
from reviewapp.stack.database import migrate

_SENTENCES = (
    "In the week after the dose went up I noticed it again, mostly at night.",
    'My doctor called it "nothing to worry about", but the pounding head has not gone.',
    "No nausea so far \u2013 only itchy patches on both arms and a dry mouth.",
    "I was a bit out of it at the café, and had to sit down for half an hour.",
    "Three weeks in.\nThe first days were the worst, and my appetite is slowly coming back.",
)


def main() -> None:
    print(json.dumps(prepare() if sys.argv[1] == "prepare" else load(sys.argv[1], int(sys.argv[2]))))


def prepare() -> dict[str, Any]:
    migrate()
    User.objects.create_user("lead")
    Project.objects.create(name="Benchmark", entity="symptoms")
    return {}


def load(corpus: str, documents: int) -> dict[str, Any]:
    # The row that the service would make, without its nudge: there is no broker here.
    upload = Project.objects.get().corpus_uploads.create(
        name=corpus, uploaded_by=User.objects.get(), files=_stored_table(documents)
    )
    began = time.monotonic()
    job_kinds.perform(CorpusUpload, upload.pk)
    seconds = time.monotonic() - began
    upload.refresh_from_db()
    if upload.state != upload.State.DONE:
        sys.exit(upload.error)
    stored = Document.objects.filter(corpus=upload.corpus_id).count()
    return {"seconds": seconds, "stored": stored, "bytes": upload.files[0]["size"]}


def _stored_table(documents: int) -> list[stored_files.StoredFile]:
    draw = random.Random(0)
    with NamedTemporaryFile("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("id", "text", "site", "year"))
        for number in range(documents):
            # Ids in no order are the harder case for an index.
            key, text = f"{draw.getrandbits(32):08x}-{number}", " ".join(draw.choices(_SENTENCES, k=5))
            table.writerow((key, text, f"site {number % 40}", 2000 + number % 25))
        file.flush()
        with (
            Path(file.name).open("rb") as written,
            stored_files.storing([File(written, "posts.csv")]) as stored,
        ):
            return stored
