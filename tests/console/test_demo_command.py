import pytest
from django.core.management import call_command

from pipeline.formats import Report, read_corpus
from reviewapp.accounts.models import User
from reviewapp.console import headless
from reviewapp.demo import task
from reviewapp.projects.models import Project
from reviewapp.runs.models import Run

ONTOLOGY = """\
format-version: 1.2
data-version: hp/releases/2025-01-16

[Term]
id: HP:0000118
name: Phenotypic abnormality
"""


@pytest.fixture
def small_ontology(db, letters, work, monkeypatch, tmp_path):
    (small := tmp_path / "hp.obo").write_text(ONTOLOGY)
    assert task.ontology().read_text(encoding="utf-8").startswith(ONTOLOGY.partition("\n\n")[0])
    monkeypatch.setattr(task, "ontology", lambda: small)
    monkeypatch.setattr(headless.time, "sleep", lambda seconds: work())
    User.objects.create_superuser("admin")


def test_the_demo_is_made_once_and_its_run_is_started(small_ontology, settings):
    settings.DEFAULT_READER_MODEL = ""
    call_command("demo")
    Project.objects.update(name="Renamed")
    call_command("demo")
    run = Run.objects.get()
    assert (run.work.count(), run.config.branches, len(run.config.examples)) == (40, (task.BRANCH,), 2)
    assert "2025-01-16" in run.vocabulary.version
    assert "Human Phenotype Ontology Consortium" in run.vocabulary.credit


def test_the_demo_goes_on_without_a_model_that_is_missing_and_says_why(
    small_ontology, models, settings, capsys
):
    settings.DEFAULT_READER_MODEL = "absent"
    call_command("demo")
    assert (Run.objects.get().config.reader, Run.objects.get().work.count()) == (None, 40)
    assert "without language models. The model server does not have absent." in capsys.readouterr().err


def test_no_worked_example_is_among_the_posts():
    with task.POSTS.open("rb") as file:
        posts = " ".join(post.text for post in read_corpus(file, task.POSTS.name, Report()))
    assert not any(text in posts for text in task.examples())
