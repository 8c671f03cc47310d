from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from reviewapp.api import tokens
from reviewapp.coding import services
from tests import builders


def scraped(client, user):
    secret = tokens.create_token(user=user, name=f"Prometheus {user.tokens.count()}")
    text = client.get("/metrics", headers={"Authorization": f"Bearer {secret}"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(each.name.removeprefix("holdback_"), *each.labels.values()): each.value for each in samples}


def test_alive_and_ready_part_when_the_database_is_away(client, db):
    def away(*arguments):
        raise OperationalError

    assert client.get("/readyz").status_code == 200
    with connection.execute_wrapper(away):
        assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)


def test_metrics_and_the_status_page_follow_a_run(
    client, administrator, lead, vocabulary, corpus, models, work
):
    for text in ("A rash.", "Nausea.", "Woozy."):
        builders.document(corpus, text)
    services.start_run(user=lead, corpus=corpus)

    before = scraped(client, administrator)
    assert (before["jobs_queued", "encoding"], before["documents_left",]) == (2, 3)
    assert [before["service_up", name] for name in ("redis", "ollama", "encoder")] == [1, 1, 0]
    assert before["queue_served", "models"] == 0

    work()
    after = scraped(client, administrator)
    assert (after["jobs_queued", "models"], after["documents_left",]) == (0, 0)
    assert after["model_calls_recent", "reader"] == corpus.runs.get().calls.filter(model="reader").count() > 0
    assert after["request_seconds_count", "operations:metrics", "2xx"] >= 1

    page = client.get("/server/").text
    assert "Search finds names and codes, but not meanings." in page
    assert "Runs with a model wait" not in page
    assert "reader" in page
