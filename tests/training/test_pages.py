import pytest
from django.urls import reverse

from reviewapp.learning.models import Schedule
from reviewapp.review import assignments
from tests.learning.scene import active, documents, stories, teach, weather
from tests.review.scene import decide, rerun, unplaced

pytestmark = pytest.mark.usefixtures("vocabulary")


@pytest.fixture
def url(project):
    return lambda name, *arguments: reverse(f"learning:{name}", args=[project.pk, *arguments])


@pytest.fixture
def signed_in(client, lead):
    client.force_login(lead)
    return client


def test_each_role_gets_only_its_own(client, url, lead, scientist, annotator, outsider):
    pages = [url("memory"), url("wording") + "?words=x", url("learners"), url("trust")]
    changes = [url("rule"), url("train"), url("schedule"), url("use", 1), url("calibrate"), url("queue")]
    for user, seeing, changing in (
        (scientist, 200, 403),
        (annotator, 403, 403),
        (outsider, 404, 404),
        (lead, 200, 302),
    ):
        client.force_login(user)
        assert {client.get(each).status_code for each in pages} == {seeing}
        assert {client.post(each).status_code for each in changes} == {changing}


def test_the_memory_is_searched_and_filtered_and_its_words_stay_text(signed_in, url, project, lead):
    teach(lead, project, "So [woozy|S:2].", "Still [woozy|S:2] and [<b>x</b> & y|S:5].")

    def listed(**query):
        return [row["known"].wording for row in signed_in.get(url("memory"), query).context["rows"]]

    assert listed() == listed(effect="nonsense", q="\0") == ["woozy", "<b>x</b> & y"]
    assert listed(effect="settled") == listed(q="WOO") == listed(q="S:2") == ["woozy"]
    for page in (signed_in.get(url("memory")), signed_in.get(url("wording"), {"words": "<b>x</b> & y"})):
        assert "<b>x" not in page.text
        assert "Nausea" in page.text


def test_a_wording_shows_where_it_was_rejected_too(signed_in, url, project, lead):
    teach(lead, project, "Ah. " * 300 + "A [cold|-] day.", "I have a [cold|S:11].", complete=False)
    shown = signed_in.get(url("wording"), {"words": "cold"}).context["places"]
    assert [(each.snippet.words, each.snippet.after, answer) for each, answer in shown] == [
        ("cold", ".", "Common cold"),
        ("cold", " day.", "Not a mention"),
    ]


def test_a_rejected_quote_that_has_no_place_is_counted_without_context(signed_in, url, lead, corpus):
    [document] = documents(corpus, "Nothing here.")
    decide(lead, rerun(corpus, lead, {document: [unplaced("hazy")]})[0], to=[])
    page = signed_in.get(url("wording"), {"words": "hazy"}).context
    assert (page["places"], page["row"]["answers"]) == ([], [("Not a mention", 1, None)])


def test_a_first_review_stays_blind(signed_in, url, project, lead, annotator, corpus, run_now):
    assignments.set_second_share(user=lead, project=project, share=100)
    documents(corpus, "So foggy.", "A cold day.")
    confirmed, rejected = run_now().records.order_by("pk")
    decide(annotator, confirmed, "S:3")
    decide(annotator, rejected, to=[])
    assert not signed_in.get(url("memory")).context["rows"]
    for words in ("foggy", "cold"):
        page = signed_in.get(url("wording"), {"words": words}).context
        assert (page["places"], page["row"]["answers"]) == ([], [])


def test_the_lead_rules_and_withdraws(signed_in, url):
    def send(**fields):
        return signed_in.post(url("rule"), {"words": "a&b #1", **fields}, follow=True).text

    assert "<strong>Nausea</strong>" in send(code="S:5")
    assert "<strong>Not a mention</strong>" in send(never="")
    assert "Nobody has decided these words" in send(forget="")
    assert "There is no ruling" in send(forget="")


def test_a_schedule_is_set_refused_and_cleared(signed_in, url):
    for sent, kept in (("200", [200]), ("3", [200]), ("many", [200]), ("", [])):
        signed_in.post(url("schedule"), {"every": sent})
        assert list(Schedule.objects.values_list("every", flat=True)) == kept


def test_training_shows_its_curve_and_the_held_records_removed(
    signed_in, url, project, lead, corpus, run_now, trainer, work
):
    teach(lead, project, *(stories("So [nauzea|S:5].", kept_out=True, count=1)))
    teach(lead, project, *(stories("So [foggy|S:2].", kept_out=False, count=1)))
    documents(corpus, "A rash.", "A cold.")
    run_now()
    trainer.finds = ["nauzea", "rash", "cold"]
    assert "Waiting for a free worker" in signed_in.post(url("train"), follow=True).text
    work()
    assert "Learner 1: F1 1.000" in signed_in.get(url("learners")).text
    assert "It removed 1 of the 2 held records" in signed_in.get(active(corpus).get_absolute_url()).text
    assert "Use the project&#x27;s learner" in signed_in.get(reverse("runs:new", args=[project.pk])).text


def test_trust_says_uncalibrated_until_there_is_enough_to_fit(
    signed_in, url, project, lead, corpus, run_now, work
):
    def calibrated():
        signed_in.post(url("calibrate"))
        work()
        return signed_in.get(url("trust")).text

    [document] = documents(corpus, "A cold day.")
    run_now()
    page = calibrated()
    assert "Trust is uncalibrated" in page
    assert "could not be calibrated on 0 records" in page
    teach(lead, project, *weather())
    assert "100% of 40 records were right" in calibrated()
    signed_in.post(url("queue"))
    assert list(assignments.to_read(project)) == [document]
