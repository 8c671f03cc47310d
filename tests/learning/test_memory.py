import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from pipeline.documents import Annotation
from reviewapp.coding import services
from reviewapp.coding.freezing import worked_examples
from reviewapp.errors import UserError
from reviewapp.learning import rulings
from reviewapp.learning.memory_overview import remembered
from reviewapp.review import assignments
from reviewapp.review.undoing import undo
from reviewapp.runs import record_storage
from tests.desk.drivers import Caller
from tests.learning.scene import answers, documents, teach
from tests.review.scene import decide

pytestmark = pytest.mark.usefixtures("vocabulary")


def test_a_wording_is_found_after_one_document_and_ships_after_two(project, lead, corpus, run_now):
    documents(corpus, "So woozy now.")
    assert not answers(run_now())
    teach(lead, project, "I was [woozy|S:2].")
    assert answers(run_now())["So woozy now."] == [("woozy", "S:2", False)]
    teach(lead, project, "Still [Woozy|S:2].")
    assert answers(run_now())["So woozy now."] == [("woozy", "S:2", True)]


def test_conflicting_decisions_stay_a_question(project, lead, corpus, run_now):
    documents(corpus, "So woozy now.")
    teach(lead, project, "I was [woozy|S:2].", "Still [woozy|S:2].", "Just [woozy|S:1].")
    assert [ships for *_, ships in answers(run_now())["So woozy now."]] == [False]
    assert [(each.wording, each.effect) for each in remembered(project)] == [("woozy", "question")]


def test_a_wording_with_two_codes_is_shown_as_still_asked_and_both_are_suggested(
    project, lead, corpus, run_now, client
):
    documents(corpus, "So foggy.", "Foggy again.", "Still foggy.")
    for record in run_now().records.order_by("pk")[:2]:
        decide(lead, record, "S:2", "S:3")
    client.force_login(lead)

    page = client.get(reverse("learning:wording", args=[project.pk]), {"words": "foggy"}).text
    assert "Only a person can give several codes, so it is still asked" in page
    assert "Answered without asking" not in page
    assert [ships for *_, ships in answers(run_now())["Still foggy."]] == [False]
    assert "SuggestedConfusion + Lethargy ×2" in Caller(project, lead).show().words


def test_words_rejected_in_two_documents_are_not_proposed_until_one_is_undone(project, lead, corpus, run_now):
    documents(corpus, "A cold day.", "Cold tea.", "Cold feet.")
    first, second, _ = run_now().records.order_by("pk")
    decide(lead, first, to=[])
    rejection = decide(lead, second, to=[])
    assert not answers(run_now())["Cold feet."]
    undo(user=lead, project=project, of=rejection.token)
    assert answers(run_now())["Cold feet."]


def test_adjudication_retracts_what_the_overruled_review_taught(
    project, lead, annotator, teammate, corpus, run_now
):
    assignments.set_second_share(user=lead, project=project, share=100)
    documents(corpus, "So foggy.", "Foggy again.")
    record = run_now().records.earliest("pk")
    decide(annotator, record, "S:1")
    second = decide(teammate, record, "S:3")
    assert answers(run_now())["Foggy again."] == [("Foggy", "S:2", False)]
    decide(lead, record, "S:3", seen=second.pk)
    assert answers(run_now())["Foggy again."] == [("Foggy", "S:3", False)]


def test_a_remembered_wording_joins_the_menu_of_words_like_it(project, lead, corpus, run_now):
    documents(corpus, "A headache.")
    teach(lead, project, "Such [headaches galore|S:5].")
    [record] = record_storage.load(list(run_now().records.all()))
    assert ("S:5", "headaches galore") in [(line.code, line.matched) for line in record.menu]


def test_a_run_does_not_see_what_was_decided_after_it_started(project, lead, corpus, work):
    documents(corpus, "So woozy and foggy.")
    run = services.start_run(user=lead, corpus=corpus, use_models=False)
    teach(lead, project, "I was [woozy|S:2].")
    rulings.never_propose(user=lead, project=project, words="foggy")
    work()
    assert answers(run)["So woozy and foggy."] == [("foggy", "S:2", False)]


def test_the_desk_suggests_a_decision_or_ruling_at_once(project, lead, annotator, corpus, run_now):
    documents(corpus, "So foggy.", "Foggy again.")
    decide(lead, run_now().records.earliest("pk"), "S:3")
    assert "SuggestedLethargy ×1" in Caller(project, annotator).show().words
    rulings.settle(user=lead, project=project, words="foggy", code="S:1")
    assert "SuggestedDrowsiness (the lead’s ruling)" in Caller(project, annotator).show().words


def test_a_ruling_overrules_decisions_until_it_is_withdrawn(project, lead, corpus, run_now):
    documents(corpus, "So woozy.")
    teach(lead, project, "I was [woozy|S:2].")
    asking = {"user": lead, "project": project, "words": "WOOZY"}
    rulings.settle(**asking | {"words": "woozy"}, code="S:1")
    assert answers(run_now())["So woozy."] == [("woozy", "S:1", True)]
    rulings.never_propose(**asking)
    assert not answers(run_now())
    rulings.forget(**asking)
    assert answers(run_now())["So woozy."] == [("woozy", "S:2", False)]


@pytest.mark.parametrize(
    ("words", "code"), [("woozy", "S:13"), ("woozy", "X\0"), (" \0", "S:1"), ("x" * 601, "S:1")]
)
def test_a_ruling_needs_words_and_a_current_concept(project, lead, words, code):
    with pytest.raises(UserError):
        rulings.settle(user=lead, project=project, words=words, code=code)
    assert not project.rulings.exists()


def test_only_the_lead_rules(project, annotator):
    with pytest.raises(PermissionDenied):
        rulings.never_propose(user=annotator, project=project, words="foggy")


def test_a_moved_boundary_does_not_suppress_the_words(project, lead, corpus, run_now):
    documents(corpus, "Dull ache here.", "Dull ache there.", "An ache.")
    for record in run_now().records.order_by("pk")[:2]:
        decide(lead, record, to=[Annotation(((0, 9),), ("S:7",))])
    assert [quote for quote, *_ in answers(run_now())["An ache."]] == ["ache"]


def test_worked_examples_come_from_complete_text_only(project, lead):
    teach(lead, project, "Perhaps [queasy|S:5] too.", complete=False)
    teach(lead, project, "I was [woozy|S:2].")
    [example] = worked_examples(project)
    assert (example.text, [each.quote for each in example.mentions]) == ("I was woozy.", ["woozy"])
