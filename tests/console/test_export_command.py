import errno
import json
import zipfile
from contextlib import nullcontext

import pytest
from django.core.management import CommandError, call_command

from reviewapp import job_kinds
from reviewapp.console.management.commands import export as command
from reviewapp.exports import services, stored
from tests.review import scene


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch, vocabulary, corpus, lead, annotator):
    monkeypatch.setattr(command, "running_stack", lambda models: nullcontext())
    monkeypatch.setattr(services, "enqueue", lambda job: job_kinds.perform(type(job), job.pk))
    scene.decide(annotator, scene.run(corpus, lead, "An [ache] and a {rash}.")[0], "S:7")


def holdback_export(*arguments, user="lead"):
    call_command("export", "--user", user, *map(str, arguments))


def test_it_saves_a_snapshot_in_a_folder_or_a_zip(project, tmp_path):
    holdback_export(project.name, "--out", tmp_path / "first", "--name", "v1", "--corpus", "Posts")
    shipped = ["--content", "records", "--status", "shipped", "--format", "csv", "--split", "100/0/0"]
    holdback_export(project.pk, "--out", tmp_path / "second.zip", "--name", "v2", *shipped)

    assert json.loads((tmp_path / "first/data.jsonl").read_text())["mentions"][0]["codes"] == ["S:7"]
    _, row = zipfile.ZipFile(tmp_path / "second.zip").read("v2/train.csv").decode().splitlines()
    assert ",rash," in row


@pytest.mark.parametrize(
    ("arguments", "user", "message"),
    [
        (["Other"], "lead", "To choose from: .*Adverse reactions"),
        (["Adverse reactions"], "annotator", "lead or data scientist"),
        (["Adverse reactions"], "nobody", "no user called"),
        (["Adverse reactions", "--corpus", "Letters"], "lead", "It has: Posts"),
        (["Adverse reactions", "--since", "v0"], "lead", "no export called"),
        (["Adverse reactions", "--split", "80/30/10"], "lead", "add up to 100"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, arguments, user, message):
    with pytest.raises(CommandError, match=message):
        holdback_export(*arguments, "--out", tmp_path / "out", user=user)

    assert not (tmp_path / "out").exists()


def test_it_overwrites_nothing(project, tmp_path):
    (tmp_path / "README.md").write_text("Mine.")

    with pytest.raises(CommandError, match="is there already"):
        holdback_export(project.pk, "--out", tmp_path)


@pytest.mark.parametrize("name", ["folder", "file.zip"])
def test_a_copy_that_fails_half_way_leaves_nothing_in_the_way(project, tmp_path, monkeypatch, name):
    def half(export, file):
        yield b"The first half"
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):  # noqa: PT012
        patch.setattr(stored, "chunks", half)
        holdback_export(project.name, "--out", tmp_path / name)

    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    holdback_export(project.name, "--out", tmp_path / name)
