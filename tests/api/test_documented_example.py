import re
import time

from reviewapp.api import tokens
from tests.isolation import CHECKOUT


def test_the_example_goes_from_upload_to_a_dataframe(live_server, lead, letters, work, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/api.md").read_text(), re.DOTALL)
    monkeypatch.setenv("HOLDBACK_URL", live_server.url)
    monkeypatch.setenv("HOLDBACK_TOKEN", tokens.create_token(user=lead, name="Example"))
    # The jobs are done while the example waits. One that never ends runs out of turns.
    turns, names = [work] * 10, {}
    monkeypatch.setattr(time, "sleep", lambda seconds: turns.pop()())

    exec(example, names)

    names["api"].close()
    assert [
        (row.document, row.quote, list(row.codes), row.denied, row.status)
        for row in names["frame"].itertuples()
    ] == [
        ("001", "headache", ["S:1"], False, "reviewed"),
        ("001", "nausea", ["S:2"], False, "held"),
        ("002", "rash", ["S:3"], True, "held"),
    ]
