import json
from dataclasses import dataclass, field
from zipfile import ZipFile

import pytest

from pipeline.learner.learner import Learner
from pipeline.learning import training
from reviewapp.coding import services
from tests.pipeline.learning.training_data import ScriptedTagger


class StoredTagger(ScriptedTagger):
    def save(self, archive):
        archive.writestr("chances.json", json.dumps(self.chances))


@dataclass
class Trainer:
    finds: list = field(default_factory=list)
    """The words that the next learner will tag."""
    given: list = field(default_factory=list)
    """The examples of each training."""

    def train(self, training_context, examples, progress):
        self.given.append(examples)
        return Learner(StoredTagger({words: [0.99] for words in self.finds}))


@pytest.fixture
def trainer(monkeypatch):
    """Scripts what training makes. Storing, testing and using a learner stay real."""
    scripted = Trainer()
    monkeypatch.setattr(training, "train", scripted.train)
    monkeypatch.setattr(
        Learner,
        "load",
        lambda file, device: Learner(StoredTagger(json.loads(ZipFile(file).read("chances.json")))),
    )
    return scripted


@pytest.fixture
def run_now(lead, corpus, vocabulary, work):
    """A real run without a language model, done to its end."""

    def run(on=corpus, **options):
        started = services.start_run(user=lead, corpus=on, use_models=False, **options)
        work()
        started.refresh_from_db()
        assert not started.work.exclude(error="").values_list("error", flat=True)
        return started

    return run
