import json

import pytest
from django.core.management import CommandError, call_command

from tests.instance import Instance


@pytest.fixture
def files(tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n007,Headaches and no rash.\n008,All well.\n009,A rash.\n")
    (tmp_path / "terms.tsv").write_text("code\tname\nS:1\tHeadache\nS:2\tRash\nS:3\tFever\n")
    return tmp_path


def arguments(folder, corpus="posts.csv", out="out.jsonl", entity="symptoms"):
    paths = [str(folder / name) for name in (corpus, "terms.tsv", out)]
    return [paths[0], "--vocabulary", paths[1], "--out", paths[2], "--entity", entity, "--no-model"]


def test_it_starts_a_stack_writes_every_record_and_stops_the_stack(files):
    instance = Instance()
    try:
        result = instance.holdback("code", *arguments(files), "--limit", 2)
        assert instance.board.supervisor() is None
    finally:
        instance.close()
    first, second = map(json.loads, (files / "out.jsonl").read_text().splitlines())
    assert [(each["spans"], each["codes"], each["denied"], each["status"]) for each in first["mentions"]] == [
        ([[0, 9]], ["S:1"], False, "held"),
        ([[17, 21]], ["S:2"], True, "held"),
    ]
    assert (first["id"], second["id"], second["mentions"], result.stdout) == ("007", "008", [], "")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"corpus": "absent.csv"}, "There is no file"),
        ({"corpus": "terms.tsv"}, "code.*name"),
        ({"out": "posts.csv"}, "would overwrite"),
        ({"out": "nowhere/out.jsonl"}, "a folder that exists"),
        ({"entity": " "}, "cannot be empty"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(files, change, message):
    with pytest.raises(CommandError, match=message):
        call_command("code", *arguments(files, **change))


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--calibrate"], "need --learn-from"),
        (["--learn-limit", "5"], "need --learn-from"),
        (["--learn-from", "absent.jsonl"], "There is no file"),
        (["--learn-from", "posts.csv"], "marks no mentions"),
    ],
)
def test_nothing_to_learn_from_is_refused_before_anything_starts(files, monkeypatch, more, message):
    monkeypatch.chdir(files)
    with pytest.raises(CommandError, match=message):
        call_command("code", *arguments(files), *more)
