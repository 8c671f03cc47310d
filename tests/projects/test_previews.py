import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from reviewapp.projects import previews
from reviewapp.projects.models import CorpusUpload, Document
from reviewapp.review.models import DecidedMention
from reviewapp.vocabularies.models import Vocabulary
from tests.pipeline.formats.reading import workbook

TABLE = "ref,text,said\n007,Title,A rash\n008,Other,A cough\n"


@pytest.fixture
def send(client, project, lead):
    """Uploads a file, and gives the address of its preview."""
    client.force_login(lead)

    def send(content, name="posts.csv", page="projects:upload"):
        file = ContentFile(content if isinstance(content, bytes) else content.encode(), name)
        field = "files" if page == "projects:upload" else "file"
        return client.post(reverse(page, args=[project.pk]), {field: file}).url

    return send


def stored():
    return list(Document.objects.order_by("pk").values_list("key", "text", "metadata"))


def test_nothing_is_imported_until_the_lead_says_so_and_then_with_their_columns(client, send, work):
    address = send(TABLE)
    assert "text (guessed)" in client.get(address).text
    chosen = {"text": "=said", "id": "=ref"}
    assert client.post(address, chosen).context["rows"][0][0].text == "A rash"
    work()
    assert stored() == []
    client.post(address, chosen | {"start": "1"})
    work()
    assert stored() == [("007", "A rash", {"text": "Title"}), ("008", "A cough", {"text": "Other"})]


def test_confirming_again_changes_nothing(client, send, work):
    address = send(TABLE)
    report = client.post(address, {"start": "1"}).url
    assert client.post(address, {"start": "1", "text": "=said"}).url == report
    work()
    assert [text for _, text, _ in stored()] == ["Title", "Other"]


def test_a_table_without_a_text_column_lists_its_columns_and_waits_for_a_choice(client, send, work):
    address = send("ref,said\n1,Rash\n")
    assert (
        "The columns found are &quot;ref&quot;, &quot;said&quot;" in client.post(address, {"start": "1"}).text
    )
    assert CorpusUpload.objects.get().waiting
    client.post(address, {"start": "1", "text": "=said"})
    work()
    assert stored() == [("posts-1", "Rash", {"ref": "1"})]


def test_a_table_without_a_header_keeps_its_first_row(client, send, work):
    client.post(
        send("1,Rash\n2,Cough\n"), {"start": "1", "no_header": "on", "text": "=column 2", "id": "=column 1"}
    )
    work()
    assert stored() == [("1", "Rash", {}), ("2", "Cough", {})]


def test_another_sheet_drops_the_columns_that_it_lacks(client, send, work):
    book = workbook(March=[["text", "said"], ["a", "b"]], April=[["text"], ["A cough"]])
    client.post(send(book, "posts.xlsx"), {"start": "1", "sheet": "April", "text": "=said"})
    work()
    assert stored() == [("posts-1", "A cough", {})]


def test_marks_can_become_corrections_once_there_is_a_vocabulary(client, send, work, request):
    address = send("1|t|A rash\n1\t2\t6\trash\tDisease\tS:6\n", "gold.txt")
    chosen = {"start": "1", "as_corrections": "yes"}
    assert "Upload that first" in client.post(address, chosen).text
    request.getfixturevalue("vocabulary")
    client.post(address, chosen)
    work()
    assert DecidedMention.objects.get(quote="rash").codes == ["S:6"]


def test_a_vocabularys_columns_can_be_chosen(client, send, project, work):
    address = send("code,name,lay\nC1,Cephalgia,Headache\n", "terms.csv", "vocabularies:upload")
    assert "Cephalgia" in client.get(address).text
    client.post(address, {"start": "1", "name": "=lay", "synonyms": "=name"})
    work()
    concept = Vocabulary.current_in(project).concepts.get()
    assert (concept.name, concept.synonyms) == ("Headache", ["Cephalgia"])


def test_headings_and_text_that_look_like_code_stay_text(client, send):
    page = client.get(send("text,<i>a</i>\n=1+1 <b>x</b> {{ 7*7 }},<u>\n")).text
    assert "=1+1 &lt;b&gt;x&lt;/b&gt; {{ 7*7 }}" in page
    assert not any(tag in page for tag in ("<i>", "<b>", "<u>"))


def test_a_discarded_or_forgotten_upload_leaves_no_file(client, send, django_capture_on_commit_callbacks):
    discarded, _ = send(TABLE), send(TABLE)
    files = [each.files[0]["stored_as"] for each in CorpusUpload.objects.all()]
    assert all(map(default_storage.exists, files))
    with django_capture_on_commit_callbacks(execute=True):
        client.post(discarded, {"discard": "1"})
        CorpusUpload.objects.update(created_at=timezone.now() - previews.KEPT_FOR)
        send(TABLE)
    assert CorpusUpload.objects.count() == 1
    assert not any(map(default_storage.exists, files))


def test_only_a_lead_confirms(client, send, scientist, outsider):
    address = send(TABLE)
    for user, status in [(scientist, 403), (outsider, 404)]:
        client.force_login(user)
        assert client.post(address, {"start": "1"}).status_code == status
    assert CorpusUpload.objects.get().waiting
