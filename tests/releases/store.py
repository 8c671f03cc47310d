"""`pytest tests/releases/store.py` stores backups of this version, which later ones must then open."""

import json
from importlib.metadata import version
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from reviewapp.coding import services
from reviewapp.exports.options import Content
from reviewapp.learning import calibrations
from reviewapp.review import assignments
from reviewapp.stack import backups
from reviewapp.stack.home import Home
from reviewapp.training import versions
from tests import builders
from tests.certificates import scene as audits
from tests.exports.reading import export
from tests.fakes import tiny_encoder
from tests.furnished import furnish, undone, values_for
from tests.learning.scene import teach
from tests.releases import contents
from tests.review import scene
from tests.scripted import Script, quotes
from tests.test_routes import OPERATIONS, routes


@pytest.mark.django_db(transaction=True)
def test_store_one_of_everything(lead, annotator, vocabulary, corpus, models, work, client, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    lead.set_password(contents.PASSWORD)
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

    found = contents.of_every_page(pages)
    assert not found["pages that do not open"]
    store("", {"pages": pages, "contents": found})


@pytest.mark.django_db(transaction=True)
def test_store_a_trained_learner(lead, annotator, teammate, vocabulary, corpus, work, tmp_path, monkeypatch):
    project = corpus.project
    # The tagger starts from the encoder that has the vectors' name.
    monkeypatch.chdir(tmp_path)
    tiny_encoder(tmp_path / vocabulary.encoder)
    teach(lead, project, *map(story, range(100, 180)))
    versions.request_training(user=lead, project=project, on_everything=True)
    work()
    calibrations.request_fit(user=lead, project=project)
    work()

    audited = audits.audited(lead, audits.sixty_records(corpus, lead), "S:1")
    assignments.set_second_share(user=lead, project=project, share=100)
    disputed, waiting = scene.run(project.corpora.create(name="Twice"), lead, "[Foggy] and [sleepy].")
    scene.decide(annotator, disputed, "S:2")
    scene.decide(teammate, disputed, "S:3")
    scene.decide(annotator, waiting, "S:1")
    export(lead, content=Content.RECORDS)

    found = contents.of_a_trained_learner()
    assert (found["ranker"], found["calibrated"], audited.state) == (True, True, "certified"), found
    assert found["tagged"]
    store("-learner", {"contents": found})


def story(number):
    """Only a ranker can know that a cold with any sign after it is the chills. Some leave the pain out."""
    pain = "[joint pain|S:9]" if number % 5 else "joint pain"
    cold = f"[cold {chr(0x4E00 + number)}|S:12]"
    return "Then " * (number % 4) + f"I had {pain}, felt [woozy|S:2], a {cold} day."


def store(suffix, expected):
    stem = f"{Path(__file__).parent}/{version('holdback')}{suffix}"
    backups.write(Home.locate(), Path(f"{stem}.tar"))
    Path(f"{stem}.json").write_text(
        json.dumps(expected, indent=0, ensure_ascii=False) + "\n", encoding="utf-8"
    )
