import json
import zipfile

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.review import scene


@pytest.mark.django_db(transaction=True)
def test_a_data_scientist_exports_and_downloads_the_corrections(
    live_server, page, client, settings, vocabulary, project, corpus, lead, annotator, scientist, work
):
    scene.decide(annotator, scene.run(corpus, lead, "An [ache] and a {rash}.")[0], "S:7")
    client.force_login(scientist)
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])

    page.goto(live_server.url + reverse("exports:list", args=[project.pk]))
    page.get_by_role("link", name="New export").click()
    page.get_by_label("Name").fill("v1")
    page.get_by_role("button", name="Start the export").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    work()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all as ZIP").click()

    line = json.loads(zipfile.ZipFile(download.value.path()).read("v1/data.jsonl"))
    assert download.value.suggested_filename == "v1.zip"
    assert [each["codes"] for each in line["mentions"]] == [["S:7"]]
