"""`holdback code --given` and `--branch`, with the workers' jobs done in this process."""

import json

import pytest
from django.core.management import CommandError, call_command

from reviewapp.reports.measuring import measured_now
from reviewapp.runs.models import Run
from tests.console.test_code_command import arguments, files  # noqa: F401
from tests.console.test_code_command_learning import code  # noqa: F401


def mark(path, **fields):
    mention = {"spans": [[11, 21]], "codes": ["S:6"], "denied": True, **fields}
    path.write_text(json.dumps({"text": "A rash and confusions.", "mentions": [mention]}) + "\n")


@pytest.mark.parametrize("status", [None, "held"], ids=["by people", "by a program"])
def test_given_mentions_are_linked_afresh_and_no_others_are_found(code, tmp_path, status):  # noqa: F811
    mark(tmp_path / "my spans.jsonl", status=status)
    [given] = code("--given", corpus="my spans.jsonl").values()
    assert (given["spans"], given["codes"], given["denied"]) == ([[11, 21]], ["S:2"], False)
    assert set(code(corpus="my spans.jsonl")) == {"rash", "confusions"}


def test_a_run_is_not_scored_on_mentions_that_it_was_given(code, tmp_path, capsys):  # noqa: F811
    mark(tmp_path / "gold.jsonl")
    said = []
    for flags in (["--given"], []):
        code(*flags, corpus="gold.jsonl")
        call_command("score", "out.jsonl", "--gold", "gold.jsonl", "--vocabulary", "terms.tsv")
        said.append("were given to their run" in capsys.readouterr().err)
    assert said == [True, False]
    assert [measured_now(run).result["basis"]["gold"] for run in Run.objects.order_by("pk")] == [0, 1]


def test_branches_hold_for_their_command_alone(code, tmp_path):  # noqa: F811
    (tmp_path / "posts.csv").write_text("id,text\n1,A rash and confusion and nausea.\n")
    (tmp_path / "terms.tsv").write_text(
        "code\tname\tparents\nS:1\tSkin\t\nS:6\tRash\tS:1\nS:2\tConfusion\t\nS:5\tNausea\t\n"
    )
    assert set(code("--branch", "s_1", "--branch", "S:5")) == {"rash", "nausea"}
    assert set(code("--branch", "S:2")) == {"confusion"}
    assert set(code()) == {"rash", "confusion", "nausea"}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--given"], "marks no mentions, so --given has nothing to link"),
        (["--branch", "S:1", "--branch", "S:404"], "no current concept with the code 'S:404'"),
        (["--branch", ""], "no current concept"),
        (["--given", "--learn-from", "posts.csv", "--calibrate"], "cannot go with --given"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(files, more, message):  # noqa: F811
    with pytest.raises(CommandError, match=message):
        call_command("code", *arguments(files), *more)
