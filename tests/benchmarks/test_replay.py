import json

import pytest

from benchmarks.figures import Figure
from benchmarks.learning import replay
from benchmarks.learning.reviewer import Reviewer, point
from reviewapp.review.models import Decision
from reviewapp.vocabularies import loading
from tests.learning.conftest import trainer  # noqa: F401
from tests.review import scene


@pytest.fixture
def reviewing(corpus, lead, vocabulary):
    """Takes each marked text's gold, as (start, end, code). Returns the reviewer and the run's records."""

    def reviewing(gold):
        records = scene.run(corpus, lead, *gold)
        for document, mentions in zip(corpus.documents.order_by("pk"), gold.values(), strict=True):
            document.gold = [{"spans": [[start, end]], "codes": [code]} for start, end, code in mentions]
            document.save(update_fields=["gold"])
        member = corpus.project.memberships.get(user=lead)
        return Reviewer(member, corpus, loading.vocabulary(vocabulary)), records

    return reviewing


def effort(reviewer):
    reached = point(reviewer.standing(reviewer.documents))
    return reached["decisions"], reached["copies"]


def test_a_decision_goes_to_the_repeats_that_it_is_right_for_and_counts_once(reviewing):
    reviewer, records = reviewing(
        {
            "[foggy] one": [(0, 5, "S:2")],
            "[foggy] two": [(0, 5, "S:2")],
            "{foggy} shipped": [(0, 5, "S:2")],
            "[foggy] another concept": [(0, 5, "S:3")],
            "[foggy] head": [(0, 10, "S:2")],
            "[foggy] weather": [],
        }
    )
    assert reviewer.decide(records[0]) == {each.document_id for each in records[:3]}
    assert effort(reviewer) == (1, 2)
    assert scene.current(records[2].document) == [("foggy", ("S:2",), "reviewed")]


def test_a_rejection_spares_the_repeats_that_touch_a_mention(reviewing):
    reviewer, records = reviewing({"[foggy] road": [], "[foggy] sky": [], "[foggy] head": [(0, 10, "S:2")]})
    assert reviewer.decide(records[0]) == {each.document_id for each in records[:2]}


def test_a_moved_boundary_is_not_copied(reviewing):
    reviewer, records = reviewing({"[foggy] head": [(0, 10, "S:2")], "[foggy] head.": [(0, 10, "S:2")]})
    reviewer.decide(records[0])
    assert effort(reviewer) == (1, 0)


def test_reading_in_full_reaches_the_repeats_in_other_documents(reviewing):
    gold = [(0, 5, "S:2"), (6, 11, "S:1")]
    reviewer, records = reviewing({"{foggy} [woozy]": gold, "{foggy} [woozy] again": gold})
    assert reviewer.read_in_full(records[0].document_id) == set(reviewer.documents)
    assert point(reviewer.standing(reviewer.documents))["f1"] == 1
    assert effort(reviewer) == (2, 2)


@pytest.fixture
def small_task(tmp_path, monkeypatch, lead, letters, workers, trainer):  # noqa: F811
    """Twenty texts. Gold calls "rash" no mention, and has three mentions that are no names."""
    lead.is_superuser = True
    lead.save()
    names = ["nausea", "fever", "cough", "anxiety", "vertigo", "rash"]
    terms, corpus = tmp_path / "terms.csv", tmp_path / "corpus.jsonl"
    terms.write_text("code,name\n" + "".join(f"S:{n},{name}\n" for n, name in enumerate(names)))
    lines = []
    for day in range(20):
        text = f"Day {day}: {', '.join(names)}, queasy, hot, hacking."
        coded = [*enumerate(names[:5]), *enumerate(["queasy", "hot", "hacking"])]
        mentions = [
            {"spans": [[text.index(words), text.index(words) + len(words)]], "codes": [f"S:{n}"]}
            for n, words in coded
        ]
        lines.append(json.dumps({"id": str(day), "text": text, "mentions": mentions}))
    corpus.write_text("\n".join(lines))
    monkeypatch.setattr(replay, "BC5CDR", replay.Task(corpus, corpus, terms))
    monkeypatch.setattr(replay, "enter_home", lambda: tmp_path)
    trainer.finds = [*names[:5], "queasy", "hot", "hacking"]
    return corpus


def figures(part):
    return {each.name: each.value for each in part() if isinstance(each, Figure)}


def test_the_replay_trains_once_and_resumes_until_its_data_changes(small_task, trainer):  # noqa: F811
    first = figures(replay.measure)
    for way in ("with", "without"):
        assert first[f"Copies to repeats to F1 0.85, {way} learning"] >= 18
    assert 0 < first["Decisions to F1 0.85 with learning, as a share of those without"] < 1
    assert figures(replay.measure) == first
    assert len(trainer.given) == 1
    small_task.write_text(small_task.read_text().replace("Day", "Dag"))
    figures(replay.measure)
    assert len(trainer.given) == 2


def test_learning_from_held_records_alone_is_scored_on_documents_that_nobody_decided(small_task):
    assert figures(replay.held_records_alone)["Recall on unreviewed documents, before learning"] == 5 / 8
    assert Decision.objects.values("document").distinct().count() == 2
