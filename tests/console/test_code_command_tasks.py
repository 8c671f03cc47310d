"""`holdback code` with several types, attributes, whole texts and other languages."""

import json
from contextlib import nullcontext
from importlib import import_module

import pytest
from django.core.management import CommandError, call_command

from tests.console.test_code_command_learning import code  # noqa: F401

DRUGS = ["--type", "Event", "--entity", "drugs", "--vocabulary", "drugs.tsv", "--type", "Drug"]


@pytest.fixture(autouse=True)
def _drugs(tmp_path):
    (tmp_path / "drugs.tsv").write_text("code\tname\nD:1\tAspirin\nD:2\tWarfarin\n")


def test_entities_vocabularies_and_types_pair_up_in_order(code, tmp_path):  # noqa: F811
    (tmp_path / "posts.csv").write_text("id,text\n1,Her mother had a rash from aspirin.\n")
    for _ in range(2):
        found = code(*DRUGS, "--attributes", "time,subject")
        assert {quote: (each["label"], each["codes"]) for quote, each in found.items()} == {
            "rash": ("Event", ["S:6"]),
            "aspirin": ("Drug", ["D:1"]),
        }
    assert found["rash"]["attributes"]["subject"] == "other"


def test_one_type_labels_its_records_even_if_the_file_marks_none(code):  # noqa: F811
    assert code("--type", "Event")["rash"]["label"] == "Event"
    assert "label" not in code()["rash"]


def test_given_mentions_of_a_file_stay_with_their_types(code, tmp_path):  # noqa: F811
    marks = [{"spans": [[0, 7]], "label": "drug"}, {"spans": [[9, 15]], "label": "Event"}]
    (tmp_path / "marked.jsonl").write_text(json.dumps({"text": "Asprine: rashes", "mentions": marks}))
    found = code(*DRUGS, "--given", corpus="marked.jsonl")
    assert {quote: each["label"] for quote, each in found.items()} == {"Asprine": "Drug", "rashes": "Event"}


def test_every_whole_text_gets_a_record(code, tmp_path):  # noqa: F811
    (tmp_path / "posts.csv").write_text("id,text\n1,No more rashes\n")
    [record] = code("--whole-text").values()
    assert (record["spans"], record["codes"], record["denied"]) == ([[0, 14]], ["S:6"], False)


def test_the_language_chooses_the_cues_and_the_word_forms(code, tmp_path):  # noqa: F811
    (tmp_path / "posts.csv").write_text('id,text\n1,"Kein Fieber, aber Kopfschmerzen."\n')
    (tmp_path / "terms.tsv").write_text("code\tname\n1\tFieber\n2\tKopfschmerz\n")
    found = code("--language", "de")
    assert {quote: each["denied"] for quote, each in found.items()} == {
        "Fieber": True,
        "Kopfschmerzen": False,
    }


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (DRUGS[2:], "once for each"),
        ([*DRUGS[:-1], "event"], "already"),
        (["--attributes", "mood"], "time, subject"),
        (["--language", "german"], "ISO 639-1"),
        (["--whole-text", "--given"], "cannot go with"),
        (["--code-column", "topic"], "needs --whole-text"),
        ([*DRUGS, "--learn-from", "marked.jsonl"], "no mention of the type Event"),
    ],
)
def test_flags_that_cannot_work_are_refused_with_the_cause(code, flags, cause):  # noqa: F811
    with pytest.raises(CommandError, match=cause):
        code(*flags)


def test_run_and_import_name_a_type(project, lead, drugs, corpus, workers, monkeypatch, tmp_path, capsys):
    for name in ("run", "import"):
        module = import_module(f"reviewapp.console.management.commands.{name}")
        monkeypatch.setattr(module, "running_stack", lambda *_, **__: nullcontext())
    monkeypatch.setattr("signal.signal", lambda *_: None)
    corpus.documents.create(key="1", text="Aspirin.")
    asker = [project.name, "--user", lead.username]
    with pytest.raises(CommandError, match="whose vocabulary"):
        call_command("import", asker[0], str(tmp_path / "drugs.tsv"), "--vocabulary", *asker[1:])
    call_command("run", *asker)
    call_command("run", *asker, "--type", "drug")
    assert capsys.readouterr().out.split() == ["1", "2", "3"]
    assert drugs.runs.count() == 2
