"""Projects with two entity types, with attributes, and of whole texts."""

import pytest

from pipeline.attribute import BUILT_IN
from pipeline.vocabulary import Concept
from reviewapp.coding import services
from reviewapp.projects import attributes, entity_types
from reviewapp.runs.models import Record
from tests import builders

DRUGS = (
    Concept("D:1", "Aspirin"),
    Concept("D:2", "Warfarin"),
    Concept("D:3", "Cold remedy", ("Cold",)),
    Concept("D:4", "Ibuprofen"),
)
TOPICS = (Concept("T:1", "Late delivery"), Concept("T:2", "High price"), Concept("T:3", "Rude staff"))


@pytest.fixture
def described(project, lead):
    """The project has the built-in attributes."""
    attributes.set_attributes(user=lead, project=project, attributes=list(BUILT_IN.values()))


@pytest.fixture
def drugs(project, lead, annotator, teammate, scientist, vocabulary):
    """A second entity type, beside the first, which is then called Event."""
    added = entity_types.add_type(
        user=lead, project=project, type_name="Drug", entity="medicines", first_name="Event"
    )
    builders.vocabulary(added, DRUGS)
    return added


@pytest.fixture
def survey(project, vocabulary):
    """The project codes whole texts."""
    project.whole_text, project.entity = True, "the customer's complaint"
    project.save()
    project.vocabularies.update(current=False)
    builders.vocabulary(project, TOPICS)


@pytest.fixture
def run_over(corpus, lead, work):
    """Call it with texts to run every type over them. It gives a function that finds a record."""

    def run(*texts):
        for text in texts:
            builders.document(corpus, text)
        corpus.project.refresh_from_db()
        services.start_every_type(user=lead, corpus=corpus, use_models=False)
        work()
        active = Record.objects.filter(run__active=True).order_by("pk")
        return lambda quote, of=corpus.project, nth=0: active.filter(quote=quote, run__project=of)[nth]

    return run
