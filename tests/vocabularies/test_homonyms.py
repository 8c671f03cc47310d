"""Lines with one name are told apart wherever a person or a model chooses among them."""

import pytest

from pipeline.formats.writers.registry import Format
from pipeline.vocabulary import Concept
from reviewapp.audits import auditing, blind_view
from reviewapp.review import lines
from reviewapp.vocabularies.search import Hit, MatchKind
from tests import builders
from tests.certificates import scene as audits
from tests.desk.drivers import Caller
from tests.exports.reading import content, export
from tests.review import scene

MENU = (
    Concept("P:1", "Paris", parents=("FR",)),
    Concept("P:2", "Paris", parents=("TX",)),
    Concept("P:3", "Parma", parents=("FR",)),
)


@pytest.fixture
def places(project, letters):
    return builders.vocabulary(project, (Concept("FR", "France"), Concept("TX", "<Texas>"), *MENU))


@pytest.fixture
def records(places, corpus, lead):
    document = builders.document(corpus, text := "Paris " * 60)
    found = [builders.record(text, (at, at + 5), code="P:1", menu=MENU) for at in range(0, len(text), 6)]
    return scene.rerun(corpus, lead, {document: found})


@pytest.mark.parametrize(
    ("concepts", "queries", "said"),
    [(MENU, 1, ["Under France", "Under <Texas>", ""]), (MENU[1:], 0, ["", ""])],
)
def test_only_a_shared_name_costs_a_query(places, django_assert_num_queries, concepts, queries, said):
    listed = lines.of_hits([Hit(each.code, each.name, each.name, MatchKind.EXACT) for each in concepts])
    with django_assert_num_queries(queries):
        assert [line.distinction for line in lines.told_apart(listed, places.pk)] == said


def test_at_the_desk_and_in_its_search(records, project, annotator):
    person = Caller(project, annotator).show()
    found = person.client.get(person.url("search"), {"q": "paris"}).json()["html"]
    for html in (str(person.reply), found):
        assert "Under France" in html
        assert "Under &lt;Texas&gt;" in html


def test_in_an_audit(records, places, lead):
    draw = auditing.next_draw(user=lead, audit=audits.start(lead, records[0].run))
    said = {line.code: line.distinction for line in blind_view.menu(draw, places)}
    assert said == {"P:1": "Under France", "P:2": "Under <Texas>", "P:3": ""}


@pytest.mark.parametrize("name", ["chat-pick", "preferences"])
def test_in_exported_pick_prompts(records, lead, name):
    scene.decide(lead, records[0], "P:2")
    assert (
        r"A. Paris: Under France\nB. Paris: Under <Texas>\nC. Parma\n"
        in content(export(lead, format=Format(name))).decode()
    )
