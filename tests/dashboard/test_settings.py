import json

import pytest
from django.urls import reverse

from pipeline.llm.chat import ServerUnavailable
from pipeline.llm.server import ModelInfo
from reviewapp.runs import model_server

MODELS = [
    ModelInfo("big:latest", "llama", "a", "8B"),
    ModelInfo("cousin:1b", "llama", "b", "1B"),
    ModelInfo("other:3b", "granite", "c", "3B"),
]


@pytest.fixture
def post(client, project, lead):
    client.force_login(lead)

    def send(page, **data):
        response = client.post(reverse(f"projects:{page}", args=[project.pk]), data, follow=True)
        project.refresh_from_db()
        return response.text

    return send


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(model_server, "available_models", lambda: MODELS)


def test_the_task_is_saved_and_logged(post, project):
    post("settings", name="Reactions", entity="symptoms", guidelines="One.\r\nTwo.")
    assert (project.name, project.entity, project.guidelines) == ("Reactions", "symptoms", "One.\nTwo.")
    assert project.events.count() == 1


def test_long_guidelines_are_refused_and_stay_in_the_form(post, project):
    page = post("settings", name="Reactions", entity="symptoms", guidelines="x" * 4001)
    assert "the limit is 4,000" in page
    assert "x" * 4001 in page
    assert project.guidelines == ""


@pytest.mark.parametrize(
    ("judge", "cautions"),
    [("big:latest", ["same model"]), ("cousin:1b", ["family (llama)"]), ("other:3b", []), ("", [])],
)
def test_a_judge_like_the_reader_draws_a_warning(post, project, server, judge, cautions):
    page = post("models", reader="big:latest", judge=judge)
    assert project.judge_model == judge
    assert [each for each in ("same model", "family (llama)") if each in page] == cautions


def test_starter_models_are_called_weak(post, server, settings):
    assert "are weak" not in post("models", reader="cousin:1b")
    settings.STARTER_MODELS = frozenset({"cousin:1b"})
    assert "are weak" in post("models", reader="cousin:1b")


def test_a_model_that_the_server_lacks_is_refused(post, project, server):
    assert "does not list absent:1b" in post("models", reader="absent:1b")
    assert project.reader_model == ""


def test_a_stopped_server_loses_no_choice(post, project, server, monkeypatch):
    post("models", reader="big:latest", judge="other:3b")

    def stopped():
        raise ServerUnavailable("stopped")

    monkeypatch.setattr(model_server, "available_models", stopped)
    assert "not answering" in post("models", reader="big:latest", judge="")
    assert (project.reader_model, project.judge_model) == ("big:latest", "")


def test_branches_are_checked_and_shown_by_name(post, project, vocabulary):
    assert 'aria-label="Remove Pain"' in post("branches", allow="S:7")
    assert "no current concept" in post("branches", allow="S:404")
    assert "no current concept" in post("branches", allow="S:13")
    assert project.branches == ["S:7"]
    assert "The whole vocabulary is allowed" in post("branches", remove="S:7")


def test_an_example_counts_code_points_and_one_character_a_line_end(post, project):
    mentions = [{"spans": [[12, 16]], "denied": True}, {"spans": [[2, 8]], "denied": False}]
    page = post("example", text="💊 nausea\r\nNo rash", mentions=json.dumps(mentions))
    assert project.examples.get().mentions == mentions[::-1]
    assert '<mark>nausea</mark>\nNo <mark class="denied">rash</mark>' in page


@pytest.mark.parametrize("spans", [[], [[0, 99]], [[-1, 2]], [[3, 3]], [[4, 7], [0, 2]], [[2, 3]], "rash"])
def test_a_mention_off_the_text_is_refused(post, project, spans):
    assert "notice-error" in post("example", text="No rash", mentions=json.dumps([{"spans": spans}]))
    assert not project.examples.exists()


def test_examples_are_few_and_short(post, project):
    assert "the limit is 600" in post("example", text="x" * 601)
    pages = [post("example", text=f"Text {number}") for number in range(6)]
    assert "Remove one first" in pages[-1]
    assert project.examples.count() == 5


def test_an_example_can_be_rewritten_and_removed(post, client, project):
    post("example", text="First")
    place = [project.pk, project.examples.get().pk]
    client.post(reverse("projects:example", args=place), {"text": "Second"})
    assert project.examples.get().text == "Second"
    client.post(reverse("projects:remove_example", args=place))
    assert not project.examples.exists()
