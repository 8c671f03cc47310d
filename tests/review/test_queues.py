from functools import partial
from urllib.parse import urlencode

import pytest

from pipeline.verdicts import Judgement, JudgeOutcome, Voting, VotingOutcome
from reviewapp.dashboard.members import change_role, remove_member
from reviewapp.projects.models import Corpus, Role
from reviewapp.review import assignments
from tests import builders
from tests.review.scene import SHIPS, current, rerun, run, unplaced

pytestmark = pytest.mark.usefixtures("vocabulary")


def served(person, queue=""):
    quotes = []
    person.show(queue=queue)
    while person.quote:
        quotes.append(person.quote)
        person.post("skip", {"queue": queue}, record=person.state["record"])
    return quotes


@pytest.mark.parametrize(
    ("queue", "quotes"),
    [
        ("", ["foggy", "sick", "cold", "lost"]),
        ("votes=split", ["foggy"]),
        ("judge=not_a_mention", ["sick"]),
        ("reason=name_only", ["cold"]),
        ("reason=unplaced", ["lost"]),
        ("concept=naus", ["sick"]),
        ("concept=s:5", ["sick"]),
        ("text=FOG", ["foggy"]),
        ("text=%25", []),
        ("text=%22FOG%22", []),
        ("text=%22FOGGY%22", ["foggy"]),
        ("show=shipped", ["sleepy"]),
    ],
)
def test_the_desk_and_the_list_follow_the_same_filters(corpus, lead, caller, queue, quotes):
    document = builders.document(corpus, text := "foggy sick cold sleepy")
    records = [
        builders.record(text, (0, 5), voting=Voting(VotingOutcome.MAJORITY)),
        builders.record(text, (6, 10), code="S:5", judgement=Judgement(JudgeOutcome.NOT_A_MENTION)),
        builders.record(text, (11, 15), readers=["lexicon"]),
        builders.record(text, (16, 22), check=SHIPS),
        unplaced("lost"),
    ]
    rerun(corpus, lead, {document: records})
    person = caller(lead)
    listed = person.client.get(f"{person.url('records')}?{queue}").context["rows"]
    assert [snippet.words for _, snippet, _ in listed] == served(person, queue) == quotes


def test_a_queue_can_be_one_corpus(project, corpus, lead, caller):
    run(corpus, lead, "[foggy]")
    run(other := Corpus.objects.create(project=project, name="Letters"), lead, "[sick]")
    assert served(caller(lead), f"corpus={other.pk}") == ["sick"]


def test_the_most_repeated_words_can_go_first(corpus, lead, caller):
    run(corpus, lead, "[foggy] [sick] [cold]", "[cold] [sick] [cold]")
    person = caller(lead)
    listed = person.client.get(f"{person.url('records')}?order=repeated").context["rows"]
    order = ["cold"] * 3 + ["sick"] * 2 + ["foggy"]
    assert [snippet.words for _, snippet, _ in listed] == served(person, "order=repeated") == order


def test_an_assigned_document_is_served_to_its_person_only(
    project, corpus, lead, annotator, teammate, caller
):
    foggy, _ = run(corpus, lead, "[foggy]", "[sick]")
    documents = corpus.documents.filter(pk=foggy.document_id)
    assignments.assign(user=lead, project=project, documents=documents, to=annotator, in_full=False)
    other = caller(teammate)
    assert served(other) == ["sick"]
    assert "1 in documents that are assigned to others" in other.words
    assert served(caller(annotator), "whose=mine") == ["foggy"]


def test_a_shipped_record_can_be_corrected(corpus, lead, caller):
    [record] = run(corpus, lead, "{sleepy}")
    caller(lead).show(record=record.pk).decide("S:3")
    assert current(record.document) == [("sleepy", ("S:3",), "reviewed")]


def test_a_bad_filter_is_named_on_the_page(corpus, lead, caller):
    person = caller(lead)
    assert b"nonsense is not one of" in person.client.get(f"{person.url('records')}?votes=nonsense").content


@pytest.mark.parametrize(
    ("pair", "keys"), [("site=north", ["a"]), (" site = south ", ["b"]), ("site=nor", []), ("ward=north", [])]
)
def test_metadata_chooses_records_and_documents(corpus, lead, caller, pair, keys):
    sites = {"a": "north", "b": "south"}
    documents = [corpus.documents.create(key=k, text=k, metadata={"site": site}) for k, site in sites.items()]
    rerun(corpus, lead, {each: [builders.record(each.text, (0, 1))] for each in documents})
    person, queue = caller(lead), urlencode({"metadata": pair})
    listed = person.client.get(f"{person.url('records')}?{queue}").context["rows"]
    assert [snippet.words for _, snippet, _ in listed] == served(person, queue) == keys
    assert person.client.get(f"{person.url('documents')}?{queue}").context["page"].paginator.count == len(
        keys
    )


def test_a_metadata_filter_without_a_value_says_how_to_write_one(lead, caller):
    person = caller(lead)
    assert "such as site=north" in person.client.get(person.url("records"), {"metadata": "north"}).text


def test_an_annotator_cannot_tell_metadata_by_filtering(corpus, lead, annotator, caller):
    documents = [corpus.documents.create(key=k, text=k, metadata={"label": k}) for k in "ab"]
    rerun(corpus, lead, {each: [builders.record(each.text, (0, 1))] for each in documents})
    assert served(caller(annotator), urlencode({"metadata": "label=b"})) == ["a", "b"]


@pytest.mark.parametrize("words", ["100% sure", "it's %s", "a\\b $1"])
def test_a_filter_is_text_in_a_prepared_query(corpus, lead, caller, words):
    run(corpus, lead, f"[other] [{words}]")
    assert served(caller(lead), urlencode({"text": words})) == [words]


@pytest.mark.parametrize("leave", [remove_member, partial(change_role, role=Role.SCIENTIST)])
def test_the_documents_of_somebody_who_stops_reviewing_go_to_the_others(
    project, corpus, lead, annotator, teammate, caller, leave
):
    run(corpus, lead, "[foggy]")
    assignments.assign(user=lead, project=project, documents=corpus.documents, to=annotator, in_full=False)
    assert served(caller(teammate)) == []
    leave(user=lead, membership=annotator.memberships.get())
    assert served(caller(teammate)) == ["foggy"]


def test_a_pulse_counts_what_is_held_and_what_this_person_did(corpus, lead, annotator, teammate, caller):
    run(corpus, lead, "[foggy] [sick] [cold] {sleepy}")
    caller(teammate).show().decide("S:2")
    person = caller(annotator).show()
    assert person.post("pulse", record=person.state["record"]) == {"held": 2, "done": 0}
    person.show().decide("S:2")
    assert person.post("pulse") == {"held": 1, "done": 1}


def test_what_only_resembles_a_name_has_a_reason_of_its_own(corpus, lead, caller):
    document = builders.document(corpus, text := "sleeepy cold")
    similar = builders.record(text, (0, 7), readers=["similar"])
    rerun(corpus, lead, {document: [similar, builders.record(text, (8, 12), readers=["lexicon"])]})
    assert served(caller(lead), "reason=similar_only") == ["sleeepy"]
