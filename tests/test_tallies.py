from collections import Counter

from django.db import transaction

from reviewapp import tallies
from reviewapp.projects import metadata
from reviewapp.projects.models import Document, DocumentTally
from reviewapp.review import assignments, queue_counts, queues
from reviewapp.review.models import Decision, DecisionTally
from reviewapp.review.queues import Queue, Show
from reviewapp.runs.models import Record, RecordTally, Work, WorkTally
from tests.certificates import scene as audits
from tests.review import scene

FIELDS = {
    (Record, RecordTally): ("run", "standing", "shipped", "incomplete", "voting_outcome", "judge_outcome"),
    (Work, WorkTally): ("run", "state", "has_records"),
    (Document, DocumentTally): ("corpus",),
    (Decision, DecisionTally): ("project", "user", "kind", "way"),
}


def assert_exact():
    for (model, tally), fields in FIELDS.items():
        summed = tally.objects.values_list(*fields).annotate(total=tallies.counted()).exclude(total=0)
        assert {row[:-1]: row[-1] for row in summed} == Counter(model.objects.values_list(*fields))


def test_tallies_follow_inserts_updates_deletes_and_rollbacks_and_fold_to_the_same(corpus, vocabulary, lead):
    run = audits.sixty_records(corpus, lead)
    first, *_, last = run.records.order_by("pk")
    scene.decide(lead, first, "S:1")
    run.records.filter(pk__gt=first.pk + 30).update(shipped=True)
    last.delete()
    with transaction.atomic():
        run.records.update(incomplete=True)
        transaction.set_rollback(True)
    assert tallies.total(run.record_tallies.all()) == 59
    assert_exact()

    before = RecordTally.objects.count()
    tallies.fold()
    assert RecordTally.objects.count() < before
    assert_exact()


def test_a_queues_count_is_its_length_whatever_is_set_aside(corpus, vocabulary, lead, annotator):
    run = audits.sixty_records(corpus, lead)
    audits.start(lead, run)
    some = corpus.documents.filter(pk=run.records.first().document_id)
    assignments.assign(user=lead, project=corpus.project, documents=some, to=annotator, in_full=False)
    member, counts = lead.memberships.get(), []
    for queue in (
        Queue(),
        Queue(Show.SHIPPED),
        Queue(whose="everyone"),
        Queue(whose="open"),
        Queue(text="zz"),
    ):
        counts.append(queue_counts.count(member, queue))
        assert counts[-1] == queues.records(member, queue).count()
    assert 0 < counts[0] + counts[1] < 60


def test_a_corpus_has_the_metadata_names_that_its_documents_have_now(corpus):
    other = corpus.project.corpora.create(name="Other")
    other.documents.create(key="x", text="Elsewhere.", metadata={"ward": "3"})
    corpus.documents.create(key="a", text="One.", metadata={"site": "north", "Année": "2020"})
    dated = corpus.documents.create(key="b", text="Two.", metadata={"site": "south", "date": "May"})
    corpus.documents.create(key="c", text="Three.")
    assert metadata.names([corpus]) == ["Année", "date", "site"]

    dated.delete()
    assert metadata.names([corpus]) == metadata.names_in(corpus.documents.all()) == ["Année", "site"]
    assert metadata.names([corpus, other]) == ["Année", "site", "ward"]
