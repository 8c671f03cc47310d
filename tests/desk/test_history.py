"""What History and undo say and do."""

import re

import pytest

from tests import builders
from tests.review.scene import current, decide, run

pytestmark = pytest.mark.usefixtures("vocabulary")


def add(person, document, segments):
    person.post(
        "decide", about={"document": document.pk}, mentions=[{"segments": segments, "codes": ["S:2"]}]
    )


def history(person):
    return person.client.get(person.url("history")).text


def test_an_added_mention_cannot_be_undone_out_of_complete_text(corpus, lead, annotator, caller):
    document = builders.document(corpus, "Foggy")
    add(caller(annotator), document, [[0, 5]])
    caller(lead).show(document=document.pk).complete()
    assert "marked complete since" in caller(annotator).post("undo", status=409)["error"]
    assert current(document) == [("Foggy", ("S:2",), "reviewed")]


def test_a_bulk_undo_that_is_partly_refused_says_so(corpus, lead, annotator, caller):
    _, changed, other = run(corpus, lead, "[Foggy]", "[foggy]", "[foggy] too")
    person = caller(annotator).show()
    person.decide("S:2", repeats=[changed.pk, other.pk])
    caller(lead).show(document=changed.document_id).decide("S:3")
    reply = person.post("undo")
    assert reply["message"] == "Partly undone: “Foggy” → Confusion, with 1 more decision"
    assert reply["warning"].startswith("1 of the 3 decisions could not be undone")
    assert "Partly undone: 1 left" in history(person)


def test_rejecting_one_part_of_a_split_is_told_as_that(corpus, lead, caller):
    [record] = run(corpus, lead, "[rash and nausea]")
    person, view = caller(lead).show(), {"document": record.document_id}
    person.decide(
        mentions=[{"segments": [[0, 4]], "codes": ["S:6"]}, {"segments": [[9, 15]], "codes": ["S:5"]}]
    )
    person.show(**view, place=[[9, 15]]).decide(mentions=[])
    assert "“nausea” → Not a mention" in history(person)
    assert person.post("undo", view)["message"] == "Undone: “nausea” → Not a mention"
    assert person.quote == "nausea"


def test_history_links_to_the_page_of_an_added_mention_and_of_complete_text(corpus, lead, caller):
    document, person = builders.document(corpus, "Quite well today. " * 800), caller(lead)
    add(person, document, [[12600, 12605]])
    person.show(document=document.pk, page=2).complete()
    places = re.findall(r"\?place=(\d+)-(\d+)", history(person))
    pages = [person.show(document=document.pk, place=[list(map(int, each))]).state["page"] for each in places]
    assert pages == [2, 3]


def test_an_undo_does_not_bring_a_mention_back_onto_words_that_were_decided_since(
    corpus, lead, annotator, caller
):
    [record] = run(corpus, lead, "tummy [pain]")
    decide(annotator, record, "S:7")
    person = caller(annotator).show(document=record.document_id)
    person.decide(mentions=[{"segments": [[0, 10]], "codes": ["S:7"]}])
    add(caller(lead), record.document, [[6, 10]])
    assert "changed since" in person.post("undo", status=409)["error"]
