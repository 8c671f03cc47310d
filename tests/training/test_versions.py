from uuid import uuid4

import pytest

from reviewapp.celery import app
from reviewapp.coding import rereading
from reviewapp.errors import UserError
from reviewapp.learning.models import Version
from reviewapp.learning.seen import texts_learned_from
from reviewapp.projects.digests import digest
from reviewapp.review import completing, leases
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.marks import marks
from reviewapp.review.models import Lease
from reviewapp.review.undoing import undo
from reviewapp.training import versions
from tests.learning.scene import active, answers, documents, stories, teach
from tests.review.scene import current, decide

pytestmark = pytest.mark.usefixtures("vocabulary")


@pytest.fixture
def train(project, lead, work, trainer):
    def trained(*finds, **options):
        trainer.finds = finds
        version = versions.request_training(user=lead, project=project, **options)
        work()
        version.refresh_from_db()
        assert not version.error
        return version

    return trained


@pytest.fixture
def taught(project, lead, vocabulary):
    """Documents to train on, and others whose words neither the lexicon nor the memory would find."""
    known = teach(lead, project, *stories("I felt [foggy|S:2].", kept_out=False, count=3))
    return known, teach(
        lead, project, *stories("So [nauzea|S:5] and [lethargic|S:3].", kept_out=True, count=2)
    )


def complete(user, document):
    whole = (0, len(document.text))
    seen = completing.fingerprint(
        marks(document.corpus.project, document, live_decisions_of(document.corpus.project, document), whole)
    )
    project = document.corpus.project
    return completing.complete(user=user, project=project, document_id=document.pk, stretch=whole, seen=seen)[
        0
    ]


def test_a_version_is_tested_on_documents_kept_out_and_promoted_only_when_better(
    project, taught, train, trainer
):
    first, same, worse, better = (
        train("nauzea"), train("nauzea"), train("nauzea", "Day"), train("nauzea", "lethargic")
    )  # fmt: skip
    assert {each.text for each in trainer.given[0]} == {each.text for each in taught[0]}
    assert [each.marks["f1"] for each in (first, same, worse, better)] == pytest.approx(
        [2 / 3, 2 / 3, 0.5, 1]
    )
    assert [each.in_use for each in (first, same, worse, better)] == [True, False, False, True]
    assert Version.number_in_use(project) == 4


def test_a_version_that_cannot_be_tested_is_not_promoted(project, lead, train):
    teach(lead, project, "I felt [foggy|S:2].", complete=False)
    version = train("foggy")
    assert not version.in_use
    assert "could not be tested" in version.reason


def test_too_few_mentions_end_a_training_with_the_reason(project, lead, work):
    with pytest.raises(UserError, match="nothing to learn from"):
        versions.request_training(user=lead, project=project)
    teach(lead, project, "I felt [foggy|S:2].")
    versions.request_training(user=lead, project=project, on_everything=True)
    with pytest.raises(UserError, match="still being trained"):
        versions.request_training(user=lead, project=project)
    work()
    assert "and there are 1" in project.learners.get(in_use=False).reason
    with pytest.raises(UserError, match="no weights"):
        versions.use(user=lead, project=project, number=1)


@pytest.mark.usefixtures("taught")
def test_a_new_version_rereads_open_documents_and_leaves_decisions_alone(lead, corpus, run_now, train):
    decided, _, done = documents(corpus, "A rash and chills.", "Nausea and a cold.", "Myalgia.")
    first = run_now()
    decide(lead, first.records.get(quote="rash"), "S:7")
    complete(lead, done)
    train("rash", "Nausea", "cold", "chills", on_everything=True)
    again = active(corpus)
    assert (again.config.learner, again.work.filter(document=done).exists()) == (1, False)
    assert current(decided) == [("rash", ("S:7",), "reviewed"), ("chills", ("S:12",), "shipped")]
    assert current(done) == [("Myalgia", ("S:8",), "reviewed")]
    assert (again.handover.held, again.handover.removed, again.handover.added) == (3, 2, 0)


@pytest.mark.usefixtures("taught")
def test_rolling_back_gives_the_earlier_versions_records_again(project, lead, corpus, run_now, train, work):
    documents(corpus, "Queasy and woozy.")
    run_now()
    train("Queasy", on_everything=True)
    train("woozy", on_everything=True)
    for number, quotes in ((1, ["Queasy"]), (0, []), (2, ["woozy"])):
        versions.use(user=lead, project=project, number=number)
        work()
        assert [quote for quote, *_ in answers(active(corpus))["Queasy and woozy."]] == quotes


def test_a_record_on_screen_can_be_decided_after_a_reread_took_over(project, lead, corpus, run_now, work):
    [document] = documents(corpus, "A rash.")
    on_screen = run_now().records.get()
    leases.claim(project.memberships.get(user=lead), uuid4(), on_screen.pk)
    again = rereading.reread(user=lead, run=active(corpus))
    work()
    assert Lease.objects.get().record.run == again == active(corpus)
    decide(lead, on_screen, "S:7")
    assert current(document) == [("rash", ("S:7",), "reviewed")]


def test_a_document_that_is_reopened_after_a_reread_is_read_again(project, lead, corpus, run_now, work):
    done, _ = documents(corpus, "A rash.", "Chills.")
    run_now()
    completion = complete(lead, done)
    rereading.reread(user=lead, run=active(corpus))
    work()
    undo(user=lead, project=project, of=completion.token)
    work()
    assert [(quote, codes) for quote, codes, _ in current(done)] == [("rash", ("S:6",))]


def test_the_schedule_trains_once_enough_new_decisions_are_made(project, lead, trainer, work):
    versions.set_schedule(user=lead, project=project, every=10)
    for mentions, expected in ((9, 0), (1, 1), (2, 1), (8, 2)):
        teach(lead, project, "Very [foggy|S:2]. " * mentions)
        versions.train_where_due()
        work()
        assert project.learners.count() == expected


def test_the_timer_names_a_task_that_starts_a_training_that_is_due(project, lead, settings, work):
    versions.set_schedule(user=lead, project=project, every=10)
    teach(lead, project, "Very [foggy|S:2]. " * 10)
    app.loader.import_default_modules()
    timer = settings.CELERY_BEAT_SCHEDULE["train"]
    for _ in range(2):
        app.loader.import_default_modules()
        app.tasks[timer["task"]]()
    assert [(each.state, each.requested_by) for each in project.learners.all()] == [("queued", lead)]
    assert timer["options"]["queue"] == settings.CELERY_BEAT_SCHEDULE["sweep"]["options"]["queue"]


def test_a_text_counts_as_seen_while_a_runs_tagger_knows_it(project, lead, corpus, run_now, train):
    [taught] = teach(lead, project, "I felt [foggy|S:2].", complete=False)
    documents(corpus, taught.text)
    train(on_everything=True)
    undo(user=lead, project=project, of=taught.decisions.get().token)
    assert texts_learned_from(run_now()) == {digest(taught.text)}
    assert not texts_learned_from(run_now(use_learner=False))
