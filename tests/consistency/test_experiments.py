import json

import pytest
from django.core.exceptions import PermissionDenied

from pipeline.measure.consistency.design import PromptPair
from pipeline.measure.findings import findings
from reviewapp.coding.services import start_run
from reviewapp.consistency import examining, services, status
from reviewapp.consistency.models import Batch
from reviewapp.errors import UserError
from reviewapp.jobs import worker
from reviewapp.reports import measuring
from reviewapp.reports.sheet import sheet_of
from reviewapp.runs import model_server
from tests import builders
from tests.consistency.models import Lister
from tests.scripted import Script, quotes


def asked(models):
    return models.script.count("survey") + models.script.count("presence")


def state(experiment):
    experiment.refresh_from_db()
    return experiment.state


def test_a_grid_runs_model_by_model_and_stores_every_call(start, work, models):
    experiment = start(models=["reader", "judge"], temperatures=[0.8, 0])
    work()
    calls = list(status.calls_of(experiment).order_by("pk"))
    cells = [(call.sent["model"], call.sent["options"]["temperature"]) for call in calls]
    assert cells == [
        cell for cell in [("reader", 0), ("reader", 0.8), ("judge", 0), ("judge", 0.8)] for _ in range(8)
    ]
    assert all(json.loads(call.received)["done"] is True for call in calls)
    progress = status.progress(experiment)
    assert (state(experiment), progress.calls, progress.expected, asked(models)) == ("finished", 32, 32, 32)
    assert [
        (r.raw.items, r.raw.miss_rate.count, r.raw.repudiation.count) for r in status.results(experiment)
    ] == [(3, 2, 2)] * 4


def test_the_same_experiment_again_reuses_no_reply(start, work, models):
    start(), start()
    work()
    assert asked(models) == 16


def test_cancelling_stops_at_the_next_call_and_resuming_repeats_none(start, work, models, lead, monkeypatch):
    experiment, real = start(), model_server.timed_call

    def cancel_in_the_third(request):
        if asked(models) == 2:
            services.cancel(user=lead, experiment=experiment)
        return real(request)

    monkeypatch.setattr(model_server, "timed_call", cancel_in_the_third)
    work()
    assert (state(experiment), status.progress(experiment).calls, status.results(experiment)) == (
        "cancelled",
        3,
        [],
    )
    services.resume(user=lead, experiment=experiment)
    work()
    assert (state(experiment), asked(models), status.results(experiment)[0].raw.items) == ("finished", 8, 3)


def test_a_long_batch_lets_other_work_in(start, work, models, monkeypatch):
    monkeypatch.setattr(examining, "TURN_SECONDS", 0)
    experiment = start()
    for made in range(1, 9):
        work()
        assert asked(models) == made
    assert state(experiment) == "finished"


def test_it_waits_for_a_server_that_died_and_counts_nothing_as_malformed(start, work, models):
    def die(item):
        raise ConnectionError

    experiment, usual = start(), models.script.presence
    models.script.presence = die
    work()
    assert (state(experiment), experiment.trouble) == ("running", "The model server is not answering.")
    models.script.presence = usual
    work()
    assert (state(experiment), experiment.trouble, models.script.count("survey")) == ("finished", "", 2)
    assert status.results(experiment)[0].malformed == 0


def test_it_does_not_go_on_with_another_model_of_the_same_name(start, work, models):
    experiment = start()
    models.digests["reader"] = "retrained"
    work()
    assert (state(experiment), asked(models)) == ("running", 0)
    assert "no longer has the reader" in experiment.trouble


def test_a_failure_shows_its_cause_and_can_be_resumed(start, work, models, lead):
    experiment = start()
    experiment.batches.update(attempts=worker.MAX_ATTEMPTS)
    work()
    assert (state(experiment), experiment.trouble[:13]) == ("failed", "A worker died")
    services.resume(user=lead, experiment=experiment)
    work()
    assert state(experiment) == "finished"


def test_a_reply_with_characters_that_postgres_refuses_is_kept(start, work, models):
    models.script = Lister([["ra\0sh"], "[\0"])
    experiment = start()
    work()
    (result,) = status.results(experiment)
    assert ([row.item.name for row in result.rows], result.malformed_surveys) == (["ra sh"], 1)


def test_items_are_linked_to_the_projects_concepts(start, work, models, vocabulary):
    models.script = Lister([["headaches"], ["head pain"]])
    experiment = start(link=True)
    work()
    (result,) = status.results(experiment)
    assert (result.raw.items, result.by_concept.items, result.rows[0].concept) == (2, 1, ("S:4", "Headache"))


def test_a_sample_follows_the_seed(start, corpus):
    for n in range(12):
        builders.document(corpus, f"Post {n}.")
    first, again, other = (start(text="", corpus=corpus, seed=seed).design.texts for seed in (1, 1, 2))
    assert (len(first), first == again, first == other) == (3, True, False)


def test_a_long_document_gives_its_opening_and_the_reader_gets_passages(start, corpus):
    builders.document(corpus, "Bad rash today. " * 20000)
    (opening,) = start(text="", corpus=corpus).design.texts
    assert (opening.name, len(opening.text)) == ("post-1, opening", 20_000)
    design = start(text="", corpus=corpus, pairs=["reader"]).design
    assert len(design.texts) > 10
    assert max(len(text.text) for text in design.texts) <= design.reader.passage_bytes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": " "}, "either a text"),
        ({"text": "é" * 10_001}, "bytes in the text is 20,002"),
        ({"trials": 1}, "trials is 1"),
        ({"temperatures": [float("nan")]}, "from 0 to 2"),
        ({"temperatures": [n / 50 for n in range(49)]}, "49 cells"),
        ({"models": ["absent"]}, "does not have absent"),
        ({"pairs": ["firm"]}, "no prompts called firm"),
        ({"own_pairs": [PromptPair("own", "List.", "Is it there?")]}, "presence question with it"),
        ({"decoys": ["Headache"]}, "“headache” is in the text"),
        ({"link": True}, "needs a vocabulary"),
        ({"key": "rash", "text": "A rash. " * 400, "pairs": ["reader"]}, "belongs to one text"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(start, change, message):
    with pytest.raises(UserError, match=message):
        start(**change)
    assert not Batch.objects.exists()


def test_only_a_lead_adopts_and_the_next_run_reads_at_that_temperature(
    start, work, models, project, lead, scientist, corpus, vocabulary
):
    experiment = start(models=["second"], temperatures=[0, 0.4])
    work()
    with pytest.raises(PermissionDenied):
        services.adopt(user=scientist, experiment=experiment, number=2)
    services.adopt(user=lead, experiment=experiment, number=2)
    project.refresh_from_db()
    assert (project.reader_model, project.reading_temperature, project.judge_model) == (
        "second",
        0.4,
        "judge",
    )

    models.script = Script(read=quotes("woozy"))
    builders.document(corpus, "Felt woozy.")
    run = start_run(user=lead, corpus=corpus)
    work()
    temperatures = {call.purpose: call.sent["options"]["temperature"] for call in run.calls.all()}
    assert temperatures == {"read": 0.4, "pick": 0, "vote": 0.7, "judge": 0}
    run.refresh_from_db()
    assert not findings(sheet_of(measuring.measured_now(run)).crosscheck)
