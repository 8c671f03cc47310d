"""What a key press costs the database, however much there is in the document."""

import pytest
from django.db import connection

from reviewapp.review import assignments
from tests.review.scene import decide, run

pytestmark = pytest.mark.usefixtures("vocabulary")

SENTENCE = "Then came a week in which every single morning was [foggy], and the evenings were no better. "


def sent_during(request):
    """Each statement of a request, from its session on, with the number of characters that it fetched.

    A savepoint and its release stand for the BEGIN and COMMIT that are sent outside a test.
    """
    statements = []

    def note(execute, statement, parameters, many, context):
        execute(statement, parameters, many, context)
        cursor, fetched = context["cursor"], 0
        if cursor.rowcount > 0 and cursor.description:
            fetched = len(str(cursor.fetchall()))
            cursor.scroll(0, mode="absolute")
        statements.append((statement, fetched))

    with connection.execute_wrapper(note):
        request()
    return statements


def step_of(person, code="S:2"):
    return sent_during(lambda: person.decide(code))


@pytest.mark.parametrize("decided", [1, 15])
@pytest.mark.parametrize("share", [0, 100])
def test_submit_and_next_takes_ten_queries_and_a_transaction(
    project, corpus, lead, annotator, caller, decided, share
):
    assignments.set_second_share(user=lead, project=project, share=share)
    for record in run(corpus, lead, "[foggy] " * (decided + 4))[:decided]:
        decide(lead, record, "S:10")
    statements = [statement for statement, _ in step_of(caller(annotator).show())]
    assert len(statements) == 12
    assert sum("SAVEPOINT" in each for each in statements) == 2
    assert not [each for each in statements if ";" in each]
    assert not [each for each in statements if 'decision."shown"' in each]


def test_a_step_through_whole_texts_takes_one_query_more_for_the_identical_ones(
    survey, run_over, annotator, caller
):
    run_over("So slow", "so slow", "Fine", "Too dear")
    assert len(step_of(caller(annotator).show(), "T:1")) == 13


def test_a_step_through_one_corpus_stays_in_it_for_one_query_more(project, corpus, lead, annotator, caller):
    assignments.set_second_share(user=lead, project=project, share=100)
    decide(lead, run(corpus, lead, "[foggy] [foggy]")[0], "S:2")
    other = project.corpora.create(name="Other")
    reviewed, *_ = run(other, lead, "[dizzy] [woozy] [dazed]")
    decide(lead, reviewed, "S:2")
    view = {"queue": f"corpus={other.pk}"}
    person = caller(annotator).show(**view)
    assert person.quote == "dizzy"
    assert len(sent_during(lambda: person.decide("S:2", view=view))) == 13
    assert person.quote == "woozy"


@pytest.mark.parametrize(("name", "queries"), [("peek", 6), ("pulse", 5)])
def test_what_the_page_asks_between_steps_takes_a_fixed_number_of_queries(
    corpus, lead, annotator, caller, name, queries
):
    run(corpus, lead, "[foggy] " * 4)
    person = caller(annotator).show()
    assert len(sent_during(lambda: person.post(name, record=person.state["record"]))) == queries


def test_a_step_fetches_no_more_of_a_long_document_than_of_a_short_one(corpus, lead, annotator, caller):
    fetched = []
    for sentences in (40, 1500):
        records = run(corpus, lead, SENTENCE * sentences)
        for record in [*records[:10], *records[35::25]]:
            decide(lead, record, "S:2")
        statements = step_of(caller(annotator).show())
        assert len(statements) == 12
        fetched.append(sum(characters for _, characters in statements))
    short, long = fetched
    assert long < 1.1 * short


def test_a_search_takes_a_fixed_number_of_queries(annotator, caller, django_assert_max_num_queries):
    person = caller(annotator)
    with django_assert_max_num_queries(14):
        assert person.client.get(person.url("search"), {"q": "drows"}).json()["codes"]
