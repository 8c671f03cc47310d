import hashlib
import io
import json
import zipfile

from reviewapp.runs.models import Work
from tests import builders
from tests.review import scene

MARKED = json.dumps({"id": "1", "text": "A rash.", "mentions": [{"spans": [[2, 6]], "codes": ["S:6"]}]})


def test_a_project_is_created_and_changed_in_part(api, lead, outsider, vocabulary):
    caller = api(lead)
    changed = caller.send("patch", "", 200, guidelines="Be brief.", branches=["S:7"], judge_model="strict")
    assert changed | {"name": "Adverse reactions", "branches": ["S:7"], "judge_model": "strict"} == changed

    caller.send("patch", "", 422, name="Lost", branches=["S:404"])
    assert caller.get() == changed

    caller.root = "/api/v1/projects"
    assert caller.post("", 201, name="Places", entity="towns")["role"] == "lead"
    assert [each["name"] for each in caller.every("")] == ["Adverse reactions", "Places"]


def test_a_corpus_upload_takes_column_choices_and_reports_what_it_skipped(api, lead, work):
    caller, table = api(lead), "ref,text,Story\n007,no,A rash\n008,no,\n"
    sent = caller.upload("/corpus-uploads", "posts.csv", table, column=["id=ref", "text=Story"])
    assert (sent["state"], sent["ended"], sent["corpus"]) == ("queued", False, None)
    work()

    done = caller.get(f"/corpus-uploads/{sent['id']}")

    assert (done["state"], done["added"], done["report"]["problems"][0]["place"]) == ("done", 1, "line 3")
    assert [(each["name"], each["document_count"]) for each in caller.every("/corpora")] == [("posts", 1)]
    (line,) = caller.every("/documents", key="007", corpus=done["corpus"])
    assert caller.get(f"/documents/{line['id']}")["text"] == "A rash"


def test_a_table_without_a_header_keeps_its_first_row(api, lead, work):
    caller = api(lead)
    caller.upload(
        "/corpus-uploads",
        "a.csv",
        "7,text\n8,More\n",
        has_header="false",
        column=["id=column 1", "text=column 2"],
    )
    work()

    assert [each["key"] for each in caller.every("/documents")] == ["7", "8"]


def test_marked_mentions_come_in_as_gold_or_as_corrections(api, lead, vocabulary, work):
    caller = api(lead)
    caller.upload("/corpus-uploads", "gold.jsonl", MARKED)
    caller.upload("/corpus-uploads", "earlier.jsonl", MARKED, as_corrections="true")
    work()

    assert [(each["gold_mentions"], each["corrections"]) for each in caller.every("/corpus-uploads")] == [
        (1, 0),
        (0, 1),
    ]
    assert {each["way"] for each in caller.every("/decisions")} == {"import"}


def test_a_bad_upload_names_the_cause(api, lead, work):
    caller = api(lead)
    for fields, cause in [
        ({"column": "text"}, "ROLE=HEADING"),
        ({"column": "code=text"}, "one of text, id"),
        ({"colour": "x"}, "no such field"),
        ({"corpus": 2**40}, "no corpus"),
    ]:
        assert cause in caller.upload("/corpus-uploads", "a.csv", "text\nHi\n", 422, **fields)["message"]
    caller.upload("/vocabulary-uploads", "a.csv", "colour,size\nred,1\n")
    work()

    (failed,) = caller.every("/vocabulary-uploads")

    assert (failed["state"], failed["ended"], "colour" in failed["error"]) == ("failed", True, True)


def test_a_new_release_lists_retired_codes_and_can_be_left_again(api, lead, vocabulary, corpus, work):
    scene.decide(lead, scene.run(corpus, lead, "So [sleepy].")[0], "S:1")
    caller, table = api(lead), "key,words,active,successors\nS:1,Drowsiness,no,S:30\nS:30,Somnolence,yes,\n"
    caller.upload("/vocabulary-uploads", "next.csv", table, version="2", column=["code=key", "name=words"])
    work()

    old, new = caller.every("/vocabularies")

    assert (old["current"], new["version"], new["embedding"]["state"]) == (False, "2", "done")
    assert caller.get(f"/vocabularies/{new['id']}/search", q="somnol")[0]["code"] == "S:30"
    assert not caller.every(f"/vocabularies/{new['id']}/concepts", code="S:1")[0]["active"]
    (fate,) = caller.get("/retired-codes")
    assert (fate["code"], fate["mentions"], fate["successors"][0]["name"]) == ("S:1", 1, "Somnolence")
    caller.post(f"/vocabularies/{old['id']}/use")
    assert caller.get("/retired-codes") == []


def test_a_run_is_started_cancelled_resumed_retried_ruled_and_reported(api, lead, vocabulary, corpus, work):
    builders.document(corpus, "A rash and nausea.")
    caller = api(lead)
    started = {"total": 1, "done": 0, "failed": 0, "first_pass": 0, "deep_pass": "none"}
    assert caller.post("/runs", 202, corpus=corpus.pk)["progress"] == started
    assert caller.post("/runs/1/cancel")["state"] == "cancelled"
    assert "not running" in caller.post("/runs/1/cancel", 422)["message"]
    assert caller.post("/runs/1/resume")["state"] == "running"
    work()
    Work.objects.update(state="failed", error="Out of memory")
    assert [(each["document_key"], each["error"]) for each in caller.every("/runs/1/failures")] == [
        ("post-1", "Out of memory")
    ]
    assert not caller.post("/runs/1/retry")["ended"]
    work()

    assert caller.get("/runs/1")["progress"] == started | {"done": 1, "first_pass": 1}
    assert caller.get("/runs/1/outcome")["held"] == 2
    assert "an audit" in caller.send("put", "/runs/1/rule", 422, conditions=["certified"])["message"]
    assert caller.send("put", "/runs/1/rule", 200, conditions=["accept_strict"])["rule"] == "accept_strict"
    assert caller.get("/counts")["shipped"] == 2

    paths = ["/runs/1/report", f"/corpora/{corpus.pk}/gatecheck"]
    assert [caller.get(path)["figures"] for path in paths] == [None, None]
    work()
    report, gatecheck = (caller.get(path) for path in paths)
    assert (report["ended"], report["stale"], report["figures"]["rule"]) == (True, False, "accept_strict")
    assert "remarks" in gatecheck["figures"]


def test_an_export_is_made_downloaded_and_deleted(api, lead, scientist, vocabulary, corpus, work):
    scene.decide(lead, scene.run(corpus, lead, "An [ache] and a {rash}.")[0], "S:7")
    caller, split = api(scientist), {"validation": 0, "test": 0}
    sent = caller.post("/exports", 202, name="v1", content="records", statuses=["shipped"], split=split)
    address = f"/exports/{sent['id']}"
    assert "not ready yet" in caller.get(f"{address}/archive", 422)["message"]
    work()

    file = caller.get(address)["files"][0]
    data = caller.client.get(file["url"]).getvalue()

    assert hashlib.sha256(data).hexdigest() == file["sha256"]
    assert [each["quote"] for each in json.loads(data)["mentions"]] == ["rash"]
    archive = caller.client.get(f"{caller.root}{address}/archive").getvalue()
    assert zipfile.ZipFile(io.BytesIO(archive)).read("v1/train.jsonl") == data
    caller.send("delete", address, 204)
    assert caller.every("/exports") == []
