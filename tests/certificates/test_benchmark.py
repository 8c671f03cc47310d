from types import SimpleNamespace

from benchmarks.certificate import trials
from benchmarks.figures import Figure

FALSE = "False certificates: the certified remainder is under 0.90"


def figures():
    results = trials.audited_by_gold([(0.995, True)] * 178 + [(0.1, False)] * 21, 200, target=0.65)
    return {each.name: each for each in results if isinstance(each, Figure)}


def test_gold_certifies_the_trusted_records_and_none_falsely():
    found = figures()
    assert found["Audits that gave a certificate"].value == 1
    assert 0.85 < found["Mean share of the unread records certified"].value < 1
    assert (found[FALSE].at_most, found[FALSE].met) == (0.05, True)


def test_certifying_everything_falls_short(monkeypatch):
    monkeypatch.setattr(trials, "certify", lambda *_: SimpleNamespace(threshold=0))
    assert [name for name, each in figures().items() if not each.met] == [FALSE]
