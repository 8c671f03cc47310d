"""`pytest tests/releases/store.py` stores a backup of this version, which later ones must then open."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from reviewapp.runs import services
from reviewapp.stack import backups
from reviewapp.stack.home import Home
from tests import builders
from tests.furnished import furnish, undone, values_for
from tests.releases.contents import PASSWORD, contents
from tests.scripted import Script, quotes
from tests.test_routes import OPERATIONS, routes


@pytest.mark.django_db(transaction=True)
def test_store(lead, annotator, vocabulary, corpus, models, work, client, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    lead.set_password(PASSWORD)
    lead.save()
    furnished, project = furnish(lead, corpus, models, work), corpus.project
    read = project.corpora.create(name="Read by a model")
    builders.document(read, "So woozy today 😵, and some nausea.")
    models.script = Script(read=quotes("woozy", "nausea"))
    services.start_run(user=lead, corpus=read)
    work()
    learner = project.learners.create(number=1, requested_by=lead, state="done")
    learner.weights.save("learners/1/1", ContentFile(b"These bytes stand for weights."))

    client.force_login(lead)
    pages = []
    for route, parameters in routes():
        values = values_for(route, parameters, furnished)
        if route not in OPERATIONS and "project_id" in values and None not in values.values():
            with undone():
                if client.get(page := reverse(route, kwargs=values)).status_code == 200:
                    pages.append(page)

    stem = f"{Path(__file__).parent}/{version('holdback')}"
    backups.write(Home.locate(), Path(f"{stem}.tar"))
    stored = {"pages": pages, "contents": contents(pages)}
    assert not stored["contents"]["pages that do not open"]
    Path(f"{stem}.json").write_text(json.dumps(stored, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
