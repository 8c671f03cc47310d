"""A settings form that was opened before somebody else saved."""

import pytest
from django.urls import reverse

from reviewapp.projects import services
from tests.pages import hidden_fields


@pytest.fixture
def opened(client, project, lead):
    """Opens a form, and gives the function that saves it."""
    client.force_login(lead)

    def open_form(name, *arguments):
        address = reverse(f"projects:{name}", args=[project.pk, *arguments])
        hidden = hidden_fields(client.get(address).text)

        def save(**typed):
            response = client.post(address, hidden | typed)
            hidden.update(hidden_fields(response.text))
            project.refresh_from_db()
            return response

        return save

    return open_form


def test_an_older_form_changes_only_what_was_edited_in_it(opened, project, lead):
    services.describe_task(user=lead, project=project, name="Old", entity="signs", guidelines="One.\nTwo.")
    older, newer = opened("settings"), opened("settings")
    newer(name="Old", entity="signs", guidelines="Newer.")
    older(name="Renamed", entity="signs", guidelines="One.\r\nTwo.")
    assert (project.name, project.guidelines) == ("Renamed", "Newer.")


def test_two_edits_of_one_setting_are_both_shown_before_either_is_lost(opened, project):
    older, newer = opened("settings"), opened("settings")
    newer(name="Theirs", entity=project.entity, guidelines="Their rule.")
    typed = {"name": "Adverse reactions", "entity": project.entity, "guidelines": "My rule."}
    page = older(**typed).text
    assert ("Their rule." in page, "My rule." in page, project.guidelines) == (True, True, "Their rule.")
    assert older(**typed).status_code == 302
    assert (project.name, project.guidelines) == ("Theirs", "My rule.")


def test_a_refused_form_still_keeps_newer_settings_when_it_is_saved_again(opened, project):
    older, newer = opened("settings"), opened("settings")
    newer(name=project.name, entity="signs", guidelines="")
    typed = {"name": project.name, "entity": "symptoms that the writer has or denies"}
    assert older(**typed, guidelines="x" * 4001).status_code == 200
    older(**typed, guidelines="Short.")
    assert (project.entity, project.guidelines) == ("signs", "Short.")


def test_an_older_models_form_keeps_a_newer_temperature(opened, project, models):
    older, newer = opened("models"), opened("models")
    newer(reader="reader", judge="judge", temperature="0.4")
    older(reader="reader", judge="", temperature="0.0")
    assert (project.judge_model, project.reading_temperature) == ("", 0.4)


def test_an_older_form_does_not_silently_rewrite_a_worked_example(opened, project):
    example = project.examples.create(text="A rash.")
    older, newer = opened("example", example.pk), opened("example", example.pk)
    newer(text="A rash.", mentions='[{"spans": [[2, 6]]}]')
    assert "while this form was open" in older(text="No rash.", mentions="[]").text
    assert project.examples.get().mentions == [{"spans": [[2, 6]], "denied": False}]
    older(text="No rash.", mentions="[]")
    assert (project.examples.get().text, project.examples.get().mentions) == ("No rash.", [])
