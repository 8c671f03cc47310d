import io
import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from reviewapp.consistency import examining, status
from reviewapp.consistency.models import Experiment
from reviewapp.console import experiments
from reviewapp.console.management.commands import larc as command
from reviewapp.projects.services import create_project
from tests import builders
from tests.consistency.models import POST, Lister

SMALL = ("--trials", 2, "--temperature", 0, "--model", "reader")


@pytest.fixture
def post(tmp_path):
    (tmp_path / "post.txt").write_text(POST, encoding="utf-16")
    return tmp_path / "post.txt"


@pytest.fixture
def larc(start, lead, work, monkeypatch, settings):
    """The command on the test's own database, with the jobs done while it waits."""
    settings.PROVISION_MODELS = False
    lead.is_superuser = True
    lead.save()
    monkeypatch.setattr(command.signal, "signal", lambda *_: None)
    monkeypatch.setattr(command, "running_stack", lambda models, defaults: nullcontext())
    monkeypatch.setattr(command, "first_login", lambda home: None)
    monkeypatch.setattr(experiments, "time", SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: work()))

    def run(*arguments):
        call_command("larc", *map(str, arguments), stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


def test_it_prints_tables_writes_files_and_prints_them_again(larc, post, tmp_path, models):
    printed = larc(post, "--list", "symptoms", *SMALL, "--out", tmp_path / "out")
    assert "| reader | hard | 0 | 3 | 33.3% (" in printed
    assert json.loads((tmp_path / "out" / "results.json").read_text())["design"]["texts"][0]["text"] == POST
    calls = len(models.script.calls)
    assert (larc("--resume", 1), len(models.script.calls)) == (printed, calls)


def test_a_file_that_cannot_be_written_is_named_with_the_way_to_try_again(larc, post, tmp_path):
    (tmp_path / "results.json").symlink_to("/dev/full")
    with pytest.raises(CommandError, match=r"results\.json: No space left on device.*--resume 1"):
        larc(post, "--list", "symptoms", *SMALL, "--out", tmp_path)


def test_a_number_names_its_project_even_if_another_is_called_so(larc, project, corpus, lead):
    builders.document(corpus, POST)
    create_project(user=lead, name=str(project.pk), entity="dates")
    design = json.loads(larc("--project", project.pk, "--corpus", "Posts", *SMALL, "--json"))["design"]
    assert design["subject"] == project.entity


def test_it_samples_a_projects_corpus(larc, project, corpus):
    builders.document(corpus, POST)
    design = json.loads(larc("--project", project.name, "--corpus", "Posts", *SMALL, "--json"))["design"]
    assert (design["subject"], design["texts"]) == (project.entity, [{"name": "post-1", "text": POST}])


def test_an_estimate_starts_nothing(larc, post):
    printed = larc(post, "--list", "symptoms", *SMALL, "--estimate")
    assert "expect 20 calls" in printed
    assert "more than 324 calls" in printed
    assert not Experiment.objects.exists()


def test_it_fetches_only_the_starters_that_it_names(larc, post, settings, monkeypatch):
    fetched, settings.PROVISION_MODELS = [], True
    monkeypatch.setattr(command.control, "exclusively", lambda home, task: nullcontext())
    monkeypatch.setattr(command.provisioning, "provide", fetched.extend)
    with pytest.raises(CommandError, match="does not have slip"):
        larc(post, "--list", "symptoms", "--model", "slip", "smollm2-instruct:135m")
    assert fetched == ["smollm2-instruct:135m"]


def test_without_a_default_model_it_needs_one_named(larc, post, settings):
    settings.DEFAULT_READER_MODEL = ""
    with pytest.raises(CommandError, match="Name one with --model"):
        larc(post, "--list", "symptoms")
    assert "| reader | soft |" in larc(post, "--list", "symptoms", *SMALL)


def test_an_interrupted_command_cancels_and_is_resumed_without_repeating_a_call(
    larc, post, models, work, monkeypatch
):
    def one_call_and_ctrl_c(seconds):
        work()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(examining, "TURN_SECONDS", 0)
        patch.setattr(experiments.time, "sleep", one_call_and_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            larc(post, "--list", "symptoms", *SMALL)
    experiment = Experiment.objects.get()
    assert (experiment.state, status.progress(experiment).calls) == ("cancelled", 1)
    surveys = models.script.count("survey")
    assert "| reader | hard | 0 | 3 |" in larc("--resume", 1)
    assert (models.script.count("survey") - surveys, status.progress(experiment).calls) == (3, 16)


@pytest.mark.parametrize("option", [("--trials", "3"), ("--text-last",), ("--estimate",), ("--decoy", "x")])
def test_resuming_refuses_a_change_of_design(option):
    with pytest.raises(CommandError, match=f"{option[0]} is for a new experiment"):
        call_command("larc", "--resume", "1", *option)


def test_it_fails_when_no_survey_is_usable(larc, post, models):
    models.script = Lister(["{"])
    with pytest.raises(CommandError, match=r"No survey gave a usable list: .* not in the form"):
        larc(post, "--list", "symptoms", *SMALL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Say what to list"),
        (("--list", "x", "--link"), "need --project"),
        (("--list", "x", "--key", "absent.txt"), "There is no file"),
        (("--list", "x", "--temperature", "3"), "from 0 to 2"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(post, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("larc", str(post), *arguments)
