import csv
import json

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from pipeline.formats import limits, preview
from reviewapp.corpora import importing
from reviewapp.corpora.uploads import upload_corpus
from reviewapp.errors import UserError
from reviewapp.jobs.models import LeaseLost
from reviewapp.projects.models import CorpusUpload, Document

TABLE = '\ufeffid,text,site\r\n007,"a,\r\nb",north\r\n008,NA,south\r\n'
PUBTATOR = (
    "1|t|Rash on aspirin\n1|a|It faded.\n1\t0\t4\tRash\tDisease\tS:6\n1\t8\t15\taspirin\tChemical\tC:1\n\n"
)


def file(name, content):
    return ContentFile(content if isinstance(content, bytes) else content.encode(), name)


@pytest.fixture
def upload(client, project, lead, work):
    """Sends files through the form, confirms the preview, lets the worker finish, and gives the job."""
    client.force_login(lead)

    def send(*files, name="", **choices):
        sent = client.post(
            reverse("projects:upload", args=[project.pk]), {"files": list(files), "name": name}
        )
        client.post(sent.url, {"start": "1", **choices})
        work()
        return CorpusUpload.objects.latest("pk")

    return send


def texts():
    return dict(Document.objects.values_list("key", "text"))


def test_the_page_polls_until_the_import_ends(client, project, lead, work):
    client.force_login(lead)
    sent = client.post(reverse("projects:upload", args=[project.pk]), {"files": file("posts.csv", TABLE)})
    address = client.post(sent.url, {"start": "1"}).url
    assert "every 1s" in client.get(address).text
    assert not project.corpora.exists()
    work()
    assert "every 1s" not in client.get(address).text
    assert project.corpora.get().name == "posts"
    assert texts() == {"007": "a,\r\nb", "008": "NA"}
    assert Document.objects.get(key="007").metadata == {"site": "north"}


def test_importing_again_duplicates_nothing(upload, project):
    upload(file("posts.csv", TABLE))
    again = upload(file("posts.csv", TABLE + "009,New,east\r\n"))
    assert (again.added, again.known, project.corpora.count(), len(texts())) == (1, 2, 1, 3)


def test_rows_without_ids_are_known_by_their_text_when_moved_or_renamed(upload):
    upload(file("posts.csv", "text\nA rash\nA cough\n"))
    moved = upload(file("posts.csv", "text\nA fever\nA rash\nA cough\n"))
    renamed = upload(file("posts (1).csv", "text\nA cough\nA fever\n"), name="posts")
    assert [(job.added, job.known, job.report.problems) for job in (moved, renamed)] == [
        (1, 2, []),
        (0, 2, []),
    ]
    assert sorted(texts().values()) == ["A cough", "A fever", "A rash"]
    assert texts()["posts-1"] == "A rash"


def test_the_same_id_with_other_text_is_reported_and_not_overwritten(client, upload):
    upload(file("posts.csv", TABLE))
    again = upload(file("more.csv", "id,text\n008,Changed\n"), name="posts")
    assert texts()["008"] == "NA"
    assert "already has this id with another text" in client.get(again.get_absolute_url()).text


def test_every_problem_can_be_downloaded_though_the_page_lists_only_the_first(client, upload):
    rows = "".join(f"p{n},\n" for n in range(limits.LISTED_PROBLEMS + 50))
    job = upload(file("=1+1.csv", f"id,text\n{rows}last,Rash\n"), file("é.txt", ""))
    address = reverse("projects:problems", args=[job.project_id, job.pk])
    page = client.get(job.get_absolute_url()).text
    assert "The first 1,000 of 1,051" in page
    assert f'href="{address}"' in page
    header, *problems = csv.reader(client.get(address).getvalue().decode("utf-8-sig").splitlines())
    assert (header, len(problems), job.report.skipped) == (["place", "cause", "result"], 1051, 1051)
    assert problems[-2] == ["'=1+1.csv, line 1051", 'the document "p1049" has no text', "skipped"]
    assert problems[-1][0] == "é.txt"


def test_problems_that_storage_has_lost_are_not_found(client, upload):
    job = upload(file("posts.csv", TABLE))
    default_storage.delete(job.problems_file.name)
    assert client.get(reverse("projects:problems", args=[job.project_id, job.pk])).status_code == 404


def test_a_worker_that_lost_its_lease_leaves_no_problems_file(upload, project, lead):
    upload(file("first.csv", TABLE))
    before = default_storage.listdir("imports")
    with pytest.raises(LeaseLost):
        importing.import_corpus(upload_corpus(user=lead, project=project, files=[file("posts.csv", TABLE)]))
    assert default_storage.listdir("imports") == before


def test_a_known_document_gains_new_columns_and_keeps_its_values(upload):
    upload(file("posts.csv", TABLE))
    again = upload(file("posts.csv", "id,text,Site,age\n008,NA,west,41\n"))
    assert Document.objects.get(key="008").metadata == {"site": "south", "age": "41"}
    assert "gained metadata: 1." in again.report.notes[-1]
    assert [each.cause for each in again.report.problems] == [
        'the corpus already has another value for "Site", which stays'
    ]


def test_a_column_keeps_the_spelling_that_the_project_first_had(upload):
    upload(file("posts.csv", TABLE))
    files = {
        "a.csv": "id,text,SITE,Age\n1,Rash,east,41\n",
        "b.csv": "id,text,AGE\n008,NA,52\n",
        "c.jsonl": '{"id": "2", "text": "Cough", "metadata": {"age": "7", "AGE": "child"}}',
    }
    upload(*(file(*each) for each in files.items()), name="posts")
    upload(file("other.csv", "id,text,Site\n3,Ache,west\n"))
    assert dict(Document.objects.values_list("key", "metadata")) == {
        "007": {"site": "north"},
        "008": {"site": "south", "Age": "52"},
        "1": {"site": "east", "Age": "41"},
        "2": {"age": "7", "AGE": "child"},
        "3": {"site": "west"},
    }


def test_a_metadata_name_matches_in_any_letter_case_and_a_value_exactly(client, upload):
    upload(file("posts.csv", TABLE))
    job = upload(file("posts.csv", "ID,TEXT,SITE\n009,Rash,north\n010,Cough,North\n"))
    found = client.get(job.corpus.get_absolute_url(), {"q": "Site=north"}).context["documents"]
    assert [each["key"] for each in found] == ["007", "009"]


def test_gold_is_kept_for_the_chosen_type(client, upload, project):
    upload(file("gold.txt", PUBTATOR), label="Disease")
    document = Document.objects.get()
    assert document.gold == [{"spans": [[0, 4]], "codes": ["S:6"], "denied": False, "label": "Disease"}]
    assert (
        "<mark>Rash</mark>" in client.get(reverse("projects:document", args=[project.pk, document.pk])).text
    )


def test_gold_codes_are_named_however_the_file_spells_them(client, upload, project, vocabulary):
    mentions = [{"spans": [[2, 6]], "codes": ["s_6", "OLD:4", "S:404"]}]
    upload(file("posts.jsonl", json.dumps({"id": "1", "text": "A rash", "mentions": mentions})))
    page = client.get(reverse("projects:document", args=[project.pk, Document.objects.get().pk]))
    assert page.context["gold"][0][1] == [("s_6", "Skin rash"), ("OLD:4", "Headache"), ("S:404", None)]


def test_gold_can_follow_its_text_but_never_replaces_gold(upload):
    def line(**more):
        return file("posts.jsonl", json.dumps({"id": "1", "text": "A rash"} | more))

    upload(line())
    assert upload(line(mentions=[{"spans": [[2, 6]], "codes": ["S:6"]}])).gold_mentions == 1
    assert "other gold" in upload(line(mentions=[])).report.problems[0].cause
    assert Document.objects.get().gold[0]["codes"] == ["S:6"]


def test_one_unreadable_file_among_many_is_skipped(upload):
    job = upload(file("a.txt", "One"), file("empty.txt", ""), file("b.txt", "Two"))
    assert texts() == {"a": "One", "b": "Two"}
    assert [problem.place for problem in job.report.problems] == ["empty.txt"]


def test_files_that_are_all_unreadable_make_no_corpus(project, lead, work):
    job = upload_corpus(user=lead, project=project, files=[file("a.txt", ""), file("b.pdf", "%PDF-1.7")])
    work()
    job.refresh_from_db()
    assert "No documents could be read from the set of 2 files" in job.error
    assert not project.corpora.exists()


def test_a_failure_midway_leaves_nothing(client, upload, project, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH_DOCUMENTS", 1)
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 50)
    rows = "".join(f"p{n},Fine,east\r\n" for n in range(2 * preview.ITEMS))
    job = upload(file("posts.csv", TABLE + rows + f"009,{'x' * 60},east\r\n"))
    assert job.state == job.State.FAILED
    assert "longer than the limit" in client.get(job.get_absolute_url()).text
    assert not project.corpora.exists()
    assert texts() == {}


def test_the_longest_id_fits_the_index_and_a_longer_one_is_skipped(upload):
    longest = "".join(chr(0x20000 + 97 * n) for n in range(limits.ID_CHARACTERS))
    job = upload(file("ids.csv", f"id,text\n{longest},Fits\n{longest}x,Does not\n"))
    assert texts() == {longest: "Fits"}
    assert job.report.skipped == 1


def test_an_upload_past_the_limit_is_refused_at_once(project, lead, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(UserError, match="can hold up to"):
        upload_corpus(user=lead, project=project, files=[file("posts.csv", TABLE)])


def test_a_limit_counts_across_files(project, lead, work):
    files = [file("posts.csv", TABLE), file("more.csv", "id,text\n1,a\n2,b\n"), file("c.txt", "c")]
    upload_corpus(user=lead, project=project, files=files, limit=3)
    work()
    assert set(texts()) == {"007", "008", "1"}


def test_only_a_lead_uploads(project, scientist):
    with pytest.raises(PermissionDenied):
        upload_corpus(user=scientist, project=project, files=[file("posts.csv", TABLE)])


def test_the_file_is_deleted_when_the_job_ends(upload, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        stored = upload(file("posts.csv", TABLE)).files[0]["stored_as"]
        assert default_storage.exists(stored)
    assert not default_storage.exists(stored)


def test_the_corpus_page_is_paged_searchable_and_keeps_text_as_text(client, upload, annotator, outsider):
    rows = "".join(f"p{n},Post number {n}\n" for n in range(30))
    job = upload(file("posts.csv", f"id,text\n{rows}odd,=1+1 <b>x</b> {{{{ 7*7 }}}}\n"))
    address = job.corpus.get_absolute_url()
    assert "26–31 of 31" in client.get(address, {"page": 2}).text
    assert "=1+1 &lt;b&gt;x&lt;/b&gt; {{ 7*7 }}" in client.get(address, {"q": "odd"}).text
    assert "No document has" in client.get(address, {"q": "a\0%"}).text
    for user, status in [(annotator, 403), (outsider, 404)]:
        client.force_login(user)
        assert {client.get(each).status_code for each in (address, job.get_absolute_url())} == {status}
