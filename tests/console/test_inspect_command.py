import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return str(tmp_path / name)

    return write


def test_documents_go_to_standard_output_and_problems_to_standard_error(write, capsys):
    call_command("inspect", write("posts.csv", "id,text,forum\n007,Rash,skin\n008,,\n"))
    out, err = capsys.readouterr()
    assert json.loads(out) == {"id": "007", "text": "Rash", "metadata": {"forum": "skin"}}
    assert err.splitlines()[-2:] == [
        'line 3: the document "008" has no text (skipped)',
        "Read 1 document with 0 mentions (CSV); 1 skipped, 0 warnings.",
    ]


def test_problems_go_to_a_new_file_even_when_nothing_can_be_read(write, tmp_path):
    arguments = "inspect", write("posts.csv", "id,text\n1,\n2,\n"), "--problems", tmp_path / "problems.csv"
    with pytest.raises(CommandError, match="No documents could be read"):
        call_command(*arguments)
    assert arguments[-1].read_text().splitlines()[-1] == 'line 3,"the document ""2"" has no text",skipped'
    with pytest.raises(CommandError, match="File exists"):
        call_command(*arguments)


def test_a_vocabulary_is_printed_in_the_native_format(write, capsys):
    call_command("inspect", write("terms.tsv", "code\tname\tsynonyms\nC1\tPain\tache\n"), "--vocabulary")
    assert json.loads(capsys.readouterr().out) == {
        "code": "C1",
        "name": "Pain",
        "synonyms": ["ache"],
        "alt_codes": [],
        "parents": [],
        "definition": "",
        "active": True,
        "successors": [],
    }


def test_a_file_that_cannot_be_read_is_one_message(write, tmp_path):
    with pytest.raises(CommandError, match='columns found are "id", "age"'):
        call_command("inspect", write("posts.csv", "id,age\n1,34\n"))
    with pytest.raises(CommandError, match=r"Cannot open .*No such file"):
        call_command("inspect", str(tmp_path / "missing.csv"))


def test_it_needs_no_service_prints_utf_8_and_is_quiet_when_its_reader_leaves(write, tmp_path):
    posts = write("posts.csv", "id,text\n" + "".join(f"{number},💊 rash\n" for number in range(20_000)))
    command = [sys.executable, "-c", "from reviewapp.cli import main; main()", "inspect", posts]
    environment = {"PATH": os.defpath, "HOLDBACK_HOME": str(tmp_path / "home"), "PYTHONIOENCODING": "ascii"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as run:
        assert json.loads(run.stdout.readline()) == {"id": "0", "text": "💊 rash"}
        run.stdout.close()
        assert run.stderr.read() == b""
