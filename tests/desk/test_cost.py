"""What a key press costs the database, however much there is in the document."""

import pytest
from django.db import connection

from tests.review.scene import decide, run

pytestmark = pytest.mark.usefixtures("vocabulary")


@pytest.mark.parametrize("decided", [1, 15])
def test_a_decision_takes_a_fixed_number_of_queries(
    corpus, lead, annotator, caller, django_assert_max_num_queries, decided
):
    for record in run(corpus, lead, "[foggy] " * (decided + 4))[:decided]:
        decide(lead, record, "S:2")
    person = caller(annotator).show()
    statements = []

    def note(execute, statement, *rest):
        statements.append(statement)
        return execute(statement, *rest)

    with django_assert_max_num_queries(43), connection.execute_wrapper(note):
        person.decide("S:2")
    assert any('"review_decision"."token"' in each for each in statements)
    assert not [each for each in statements if '"review_decision"."shown"' in each]


def test_a_search_takes_a_fixed_number_of_queries(annotator, caller, django_assert_max_num_queries):
    person = caller(annotator)
    with django_assert_max_num_queries(14):
        assert person.client.get(person.url("search"), {"q": "drows"}).json()["codes"]
