import gzip
import json
from io import BytesIO

import pytest

from pipeline.formats import limits, source
from pipeline.formats.files import held
from pipeline.formats.preview import ITEMS, preview_corpus, preview_vocabulary
from pipeline.formats.source import Choices
from tests.pipeline.formats.reading import workbook, zipped

TEXT = "A rash. " * 50
LONG = {
    "posts.tsv": lambda n: f"{n}\t{TEXT}\n" if n else "id\ttext\n",
    "posts.jsonl": lambda n: json.dumps({"text": TEXT}) + "\n",
    "posts.pubtator": lambda n: f"{n}|t|{TEXT}\n\n",
}


@pytest.mark.parametrize("name", LONG)
def test_a_preview_reads_only_the_start(name, monkeypatch):
    monkeypatch.setattr(source, "_GLANCE_CHARACTERS", 100_000)
    file = BytesIO("".join(map(LONG[name], range(4000))).encode() + b"\xff")
    seen = preview_corpus([held(file, name)], Choices())
    assert (len(seen.items), seen.error) == (ITEMS, "")


def test_a_vocabularys_preview_does_not_wait_for_its_last_row():
    rows = "".join(f"C{n},Pain {n}\n" for n in range(1000))
    seen = preview_vocabulary([held(BytesIO(f'code,name\n{rows}C,"open'.encode()), "terms.csv")], Choices())
    assert (len(seen.items), seen.error) == (ITEMS, "")


@pytest.mark.parametrize(
    "content",
    [workbook(A=[["text"], [TEXT]]), gzip.compress(zipped({"a.txt": TEXT}))],
    ids=["workbook", "archive in another"],
)
def test_what_is_slow_to_unpack_has_no_preview_and_no_error(content, monkeypatch):
    files = [held(BytesIO(content), "posts")]
    assert len(preview_corpus(files, Choices()).items) == 1
    monkeypatch.setattr(limits, "PREVIEWED_BYTES", 10)
    seen = preview_corpus(files, Choices())
    assert (seen.items, seen.error) == ([], "")
