"""Types, attributes and whole texts at the desk, in Chromium."""

from reviewapp.projects import services
from reviewapp.review.live_decisions import live_decisions_of
from reviewapp.review.models import DecidedMention
from tests.desk.drivers import Desk
from tests.projects.test_entity_types import mentions


def test_a_key_gives_the_next_choice_of_an_attribute(described, run_over, open_desk, annotator):
    run_over("Her mother has a rash.")
    desk = open_desk(annotator)
    assert "subject: other" in desk.text("#qualities")
    assert "by the words “mother”" in desk.text("#evidence").replace("Her mother", "mother")
    desk.press("w", "s")
    assert desk.page.is_visible("#draft-warning")
    desk.press("Enter")
    assert DecidedMention.objects.get().attributes == {"time": "past", "subject": "other"}


def test_a_key_changes_the_type_and_the_menu_follows(project, drugs, run_over, open_desk, annotator):
    document = run_over("A rash.")("rash").document
    desk = open_desk(annotator).press("y")
    assert "Aspirin" in desk.text("#listing")
    desk.choose("warfarin")
    assert (mentions(project, document), mentions(drugs, document)) == ([], [("rash", ("D:2",), "reviewed")])
    desk.press("u")
    assert (desk.highlighted, mentions(drugs, document)) == (["rash"], [])


def test_a_document_shows_every_type_and_is_completed_for_all(project, drugs, run_over, open_desk, annotator):
    document = run_over("Aspirin gave me a rash.")("rash").document
    desk = open_desk(annotator, f"documents/{document.pk}/")
    assert desk.text(".tag.of-type") == "Drug: Aspirin"
    desk.press("f", "Enter")
    assert all(live_decisions_of(each, document).complete for each in (project, drugs))
    desk.page.click(".tag.of-type")
    desk.page.wait_for_url(f"**/projects/{drugs.pk}/**")
    assert desk.settle().highlighted == ["Aspirin"]


def test_a_whole_text_has_its_columns_and_no_keys_for_spans(
    project, survey, run_over, live_server, new_page, lead
):
    record = run_over("Slow and dear", "Slow and dear")("Slow and dear")
    project.corpora.get().documents.update(metadata={"shop": "North", "answer": "T:1"})
    services.show_columns(user=lead, project=project, columns=["shop"])
    desk = Desk(new_page(), f"{live_server.url}/projects/{project.pk}/review/")
    desk.sign_in(lead)
    desk.visit().press("x", "e", "d")
    assert desk.text(".columns").split() == ["shop", "North"]
    assert "1 identical text" in desk.text(".identical")
    assert not desk.page.locator("[data-command=reject], [data-command=edit]").count()
    desk.press("m", "1", "2", "Enter")
    assert [(each.spans, len(each.codes), each.denied) for each in DecidedMention.objects.all()] == [
        (record.segments, 2, False)
    ] * 2
    desk.leave()
    assert not desk.errors
