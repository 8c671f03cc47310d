"""Uploads, exports and weights leave nothing behind, on a disk that is really full and after kill -9."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage
from django.db import connection
from psycopg.errors import DiskFull

from pipeline.formats.writers import tables
from pipeline.formats.writers.registry import Format
from reviewapp.api.tokens import create_token
from reviewapp.corpora.uploads import upload_corpus
from reviewapp.erasure.services import request_erasure
from reviewapp.exports.options import Content, Options
from reviewapp.exports.services import start_export
from reviewapp.jobs.models import Job
from reviewapp.projects import previews, stored_files
from reviewapp.projects.models import CorpusUpload
from reviewapp.tasks import remove_leftovers
from reviewapp.training import versions
from tests.exports.reading import export
from tests.learning.conftest import StoredTagger, trainer  # noqa: F401
from tests.learning.scene import documents, teach

pytestmark = pytest.mark.usefixtures("vocabulary", "work")

MEBIBYTE = 2**20
FULL = "disk is full"


@pytest.fixture(autouse=True)
def disk(settings, tmp_path, monkeypatch):
    """It holds both the stored files and the temporary folder."""
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.fixture
def small(disk):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], check=False).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield
    subprocess.run(["umount", "--lazy", disk], check=True)


def files(disk):
    return {path for path in disk.rglob("*") if path.is_file()}


def posts(size=100):
    return ContentFile(b"id,text\n1," + b"a" * size, "posts.csv")


def ended(job):
    job.refresh_from_db()
    return job.state, FULL in job.error, shutil.disk_usage(tempfile.gettempdir()).used


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize("size", [2 * MEBIBYTE, 4 * MEBIBYTE], ids=["when stored", "when received"])
def test_an_upload_that_does_not_fit_says_so_and_frees_the_disk(client, lead, project, disk, size):
    client.force_login(lead)
    address, bearer = f"/projects/{project.pk}", f"Bearer {create_token(user=lead, name='Script')}"
    pages = [
        client.post(f"{address}/corpora/upload/", {"files": [posts(), posts(size)]}),
        client.post(f"{address}/vocabulary/upload/", {"file": posts(size)}),
        client.post(f"/api/v1{address}/corpus-uploads", {"file": posts(size)}, HTTP_AUTHORIZATION=bearer),
    ]

    assert [(page.status_code, FULL in page.text) for page in pages] == [(200, True)] * 2 + [(422, True)]
    assert shutil.disk_usage(disk).used == 0
    assert client.post(f"{address}/corpora/upload/", {"files": posts()}).status_code == 302


def test_an_upload_too_large_for_memory_is_stored_whole(client, lead, project, disk):
    client.force_login(lead)
    client.post(f"/projects/{project.pk}/corpora/upload/", {"files": posts(4 * MEBIBYTE)})
    assert [path.read_bytes() for path in files(disk)] == [posts(4 * MEBIBYTE).read()]


@pytest.mark.usefixtures("small")
@pytest.mark.parametrize("kind", [Format.NATIVE, Format.CSV, Format.EXCEL, Format.PARQUET])
def test_an_export_that_does_not_fit_says_so_and_frees_the_disk(lead, project, corpus, work, kind):
    documents(corpus, *(os.urandom(15_000).hex() for _ in range(100)))
    job = start_export(user=lead, project=project, options=Options(Content.RECORDS, kind))
    work()
    assert ended(job) == ("failed", True, 0)


@pytest.mark.usefixtures("small", "trainer")
@pytest.mark.parametrize("size", [MEBIBYTE * 3 // 4, 2 * MEBIBYTE], ids=["when stored", "when packed"])
def test_weights_that_do_not_fit_say_so_and_free_the_disk(lead, project, work, monkeypatch, size):
    monkeypatch.setattr(StoredTagger, "save", lambda self, archive: archive.writestr("weights", bytes(size)))
    teach(lead, project, "I felt [foggy|S:2].")
    job = versions.request_training(user=lead, project=project, on_everything=True)
    work()
    assert ended(job) == ("failed", True, 0)


def test_any_page_or_api_call_names_a_full_database_disk(client, lead, monkeypatch):
    def full(*arguments, **options):
        raise DiskFull

    bearer = f"Bearer {create_token(user=lead, name='Script')}"
    client.force_login(lead)
    client.raise_request_exception = False
    monkeypatch.setattr("reviewapp.api.tokens._hash", full)

    page = client.post("/accounts/tokens/", {"name": "Another"})
    call = client.get("/api/v1/projects", HTTP_AUTHORIZATION=bearer)

    assert (page.status_code, FULL in page.text) == (507, True)
    assert (call.status_code, FULL in call.text) == (503, True)


def killed(action, *, after):
    """Does it in another process, which gets kill -9 when the function `after` first returns."""
    owner, name = after
    function = getattr(owner, name)

    def then_die(*arguments, **options):
        function(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

    def child():
        setattr(owner, name, then_die)
        action()

    connection.close()
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def take_back(job):
    """As the sweeper does when the lease has run out."""
    type(job).objects.filter(pk=job.pk).update(state=Job.State.QUEUED, lease=None)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("then", ["retried", "erased"])
def test_a_killed_export_leaves_no_text(lead, project, corpus, work, disk, then):
    documents(corpus, "A rash.")
    job = start_export(user=lead, project=project, options=Options(Content.RECORDS, Format.EXCEL))
    killed(work, after=(tables, "cells"))
    assert (left := files(disk))

    if then == "retried":
        take_back(job)
    else:
        request_erasure(user=lead, target=corpus)
    work()

    job.refresh_from_db()
    assert job.ready == (then == "retried")
    assert not left & files(disk)
    assert {path.name for path in files(disk)} == {file["name"] for file in job.files}


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("trainer")
@pytest.mark.parametrize("kind", ["weights", "export", "problems"])
def test_a_killed_jobs_files_go_once_its_lease_has(lead, project, work, disk, kind):
    teach(lead, project, "I felt [foggy|S:2].")
    job = {
        "weights": lambda: versions.request_training(user=lead, project=project, on_everything=True),
        "export": lambda: start_export(user=lead, project=project, options=Options()),
        "problems": lambda: upload_corpus(user=lead, project=project, files=[posts()]),
    }[kind]()
    before = files(disk)
    killed(work, after=(Job, "finish"))

    remove_leftovers()
    assert files(disk) > before
    take_back(job)
    remove_leftovers()
    assert files(disk) == before


@pytest.mark.django_db(transaction=True)
def test_an_upload_leaves_nothing_when_the_web_process_is_killed(client, lead, project, disk):
    def upload():
        client.post(f"/projects/{project.pk}/corpora/upload/", {"files": [posts(), posts(4 * MEBIBYTE)]})

    client.force_login(lead)
    killed(upload, after=(FileSystemStorage, "save"))
    assert files(disk)
    with connection.cursor() as cursor:
        # Postgres may not have noticed the death yet.
        cursor.execute(f"SELECT pg_advisory_xact_lock({stored_files._STORING_LOCK})")

    remove_leftovers()
    assert not files(disk)


@pytest.mark.django_db(transaction=True)
def test_an_upload_that_is_being_stored_is_no_leftover(lead, project, work, monkeypatch):
    submit = previews.submit

    def tidy():
        with closing(connection):
            remove_leftovers()

    def tidy_then_submit(*arguments, **options):
        with ThreadPoolExecutor(1) as elsewhere:
            elsewhere.submit(tidy).result()
        submit(*arguments, **options)

    monkeypatch.setattr(previews, "submit", tidy_then_submit)
    upload_corpus(user=lead, project=project, files=[posts()])
    work()
    assert CorpusUpload.objects.get().added == 1


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("trainer")
def test_what_rows_name_stays_and_so_do_the_files_of_an_earlier_database(lead, project, work, disk):
    teach(lead, project, "I felt [foggy|S:2].")
    versions.request_training(user=lead, project=project, on_everything=True)
    upload_corpus(user=lead, project=project, files=[posts()])
    upload_corpus(user=lead, project=project, files=[posts()], preview=True)
    work()
    export(lead)
    (earlier := disk / f"files/learners/{project.pk}/7").touch()
    os.utime(earlier, (0, 0))
    before = files(disk)

    remove_leftovers()

    assert files(disk) == before
    assert {path.relative_to(disk).parts[1] for path in before} == {
        "exports",
        "imports",
        "learners",
        "uploads",
    }
