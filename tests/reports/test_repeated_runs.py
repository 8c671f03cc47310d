import pytest

from pipeline.measure.agreement import RepeatAgreement
from reviewapp.coding import services
from reviewapp.errors import UserError
from reviewapp.reports import measuring
from reviewapp.reports.sheet import comparison
from tests.scripted import picks


def test_repeats_are_cold_frozen_and_inactive_and_give_the_noise_floor(
    go, models, project, lead, work, sheet
):
    models.script.replies["pick"] = picks("Lethargy")
    run = go()
    assert sheet(run).noise_floor is None
    project.guidelines = "Changed since."
    project.save()
    run.corpus.documents.create(key="later", text="A rash.")
    models.script.replies["pick"] = picks("Confusion")
    repeats = services.repeat(user=lead, run=run)
    work()
    assert [(each.configuration, each.active, each.work.count()) for each in repeats] == [
        (run.configuration, False, 2)
    ] * 2
    assert not any(each.calls.filter(reused=True).exists() for each in repeats)
    got = sheet(run)
    assert (got.noise_floor.f1, got.noise_floor.spread) == ({1: 1, 2: 0.5, 3: 0.5}, 0.5)
    shares = {kind: share.part for kind, share in got.noise_floor.agreement.items() if share.part}
    assert shares == {RepeatAgreement.ALL_AGREE: 1, RepeatAgreement.SAME_SPAN: 1}
    assert [(task.wording, task.signals["repeat"]) for task in got.todo] == [("woozy", 1)]
    compared = comparison(measuring.measured_now(run), measuring.measured_now(repeats[0]))
    assert (compared.difference, compared.floor, compared.within_noise) == (0.5, 0.5, True)
    with pytest.raises(UserError, match="already has its three"):
        services.repeat(user=lead, run=repeats[0])


def test_a_run_that_reused_replies_is_not_one_of_the_three(go, lead):
    go()
    assert len(services.repeat(user=lead, run=go())) == 3


def test_an_unfinished_run_cannot_be_repeated(go, corpus, lead):
    with pytest.raises(UserError, match="has not finished"):
        services.repeat(user=lead, run=services.start_run(user=lead, corpus=corpus))
