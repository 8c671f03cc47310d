import json
import logging

import pytest
from django.test import Client

from reviewapp.operations.logs import JsonLines


def written(caplog):
    return [JsonLines("web").format(record) for record in caplog.records]


@pytest.mark.parametrize("name", ["reviewapp.jobs.worker", "celery.app.trace"])
def test_an_exception_gives_its_type_and_place_and_not_its_words(caplog, name):
    try:
        raise ValueError("A private sentence.")
    except ValueError as error:
        logging.getLogger(name).exception("Failed: %s", 7 if name.startswith("reviewapp") else error)

    [line] = written(caplog)
    assert "private" not in line
    assert json.loads(line)["exception"] == "ValueError"
    assert "test_logs.py" in json.loads(line)["frames"][0]


def test_a_stale_form_does_not_log_its_invitations_token(db, caplog):
    assert Client(enforce_csrf_checks=True).post("/invitations/secret-token/").status_code == 403
    assert "secret" not in caplog.text


def test_a_request_is_logged_by_its_route_and_not_by_its_address(client, db, caplog):
    with caplog.at_level(logging.INFO, "reviewapp"):
        client.get("/accounts/password/reset/a/secret-token/?q=private")

    [line] = written(caplog)
    assert (json.loads(line)["route"], json.loads(line)["status"]) == ("password_reset_confirm", 200)
    assert "secret" not in line
    assert "private" not in line
