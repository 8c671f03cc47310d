"""`holdback code --learn-from`, with the workers' jobs done in this process."""

import errno
import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from reviewapp.accounts.models import User
from reviewapp.console import headless
from reviewapp.console.management.commands import code as command
from tests.learning.scene import weather
from tests.pipeline.learning.training_data import example


@pytest.fixture
def code(tmp_path, monkeypatch, letters, work):
    User.objects.create_superuser("admin")
    monkeypatch.setattr(command, "running_stack", lambda models: nullcontext())
    monkeypatch.setattr(command, "first_login", lambda home: None)
    monkeypatch.setattr(command.signal, "signal", lambda *_: None)
    monkeypatch.setattr(headless, "time", SimpleNamespace(sleep=lambda _: work(), monotonic=lambda: 0))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("id,text\n1,A rash and woozy.\n")
    (tmp_path / "terms.tsv").write_text("code\tname\nS:2\tConfusion\nS:6\tRash\nS:11\tCold\n")
    with (tmp_path / "marked.jsonl").open("w") as file:
        for n, each in enumerate(map(example, [*weather(), "So [woozy|S:2]."])):
            mentions = [
                {"spans": mention.segments, "codes": mention.codes, "label": "Symptom"}
                for mention in each.mentions
            ]
            print(json.dumps({"id": str(n), "text": each.text, "mentions": mentions}), file=file)

    def run(*more, corpus="posts.csv"):
        fixed = "--vocabulary terms.tsv --entity symptoms --out out.jsonl --no-model"
        call_command("code", corpus, *fixed.split(), *more)
        return {each["quote"]: each for each in json.loads((tmp_path / "out.jsonl").read_text())["mentions"]}

    return run


def test_it_trains_on_all_documents_once_and_other_commands_know_nothing_of_them(code, trainer):
    trainer.finds = ["rash", "cold", "woozy"]
    learned = code("--learn-from", "marked.jsonl")
    assert (learned["woozy"]["codes"], learned["rash"]["trust"]) == (["S:2"], None)
    assert code("--learn-from", "marked.jsonl", "--calibrate")["rash"]["trust"] > 0.8
    whole, *folds = map(len, trainer.given)
    assert whole == 41 > max(folds)
    assert list(code()) == ["rash"]
    code("--learn-from", "marked.jsonl", "--learn-limit", "12")
    assert len(trainer.given[-1]) == 12


def test_a_type_is_asked_only_of_the_file_that_has_marks(code, trainer):
    trainer.finds = ["woozy"]
    assert code("--learn-from", "marked.jsonl", "--type", "Symptom")["woozy"]["codes"] == ["S:2"]
    with pytest.raises(CommandError, match=r"marked\.jsonl has no mention of the type"):
        code("--learn-from", "marked.jsonl", "--type", "Disease")


def test_a_full_disk_is_named_and_leaves_no_half_of_the_records(code, monkeypatch, tmp_path):
    def one_line_fits(run):
        yield "{}"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(command, "run_lines", one_line_fits)
    with pytest.raises(CommandError, match=r"Could not write out\.jsonl: No space left"):
        code()
    assert not (tmp_path / "out.jsonl").exists()
