from collections import Counter

import pytest

from reviewapp.review import assignments, queue_counts, queues, team, undoing
from reviewapp.review.models import Skip
from reviewapp.review.queues import Queue
from tests.review.scene import decide, run

pytestmark = pytest.mark.usefixtures("vocabulary")


@pytest.fixture
def records(project, corpus, lead, annotator):
    """The second document is somebody else's, which leaves "sick" less repeated than "cold"."""
    rows = run(corpus, lead, "[foggy] [sick] [cold] [cold]", "[sick] [sick] [sick]", "[cold] [sick] [dizzy]")
    theirs = corpus.documents.filter(pk=rows[4].document_id)
    assignments.assign(user=lead, project=project, documents=theirs, to=annotator, in_full=False)
    return rows


@pytest.mark.parametrize("queue", [Queue(), Queue(whose="everyone"), Queue(text="i")])
def test_every_page_of_the_most_repeated_is_a_slice_of_one_order(records, lead, queue):
    member = lead.memberships.get()
    rows = list(queues.records(member, queue))
    repeats = Counter(row.wording for row in rows)
    order = [row.pk for row in sorted(rows, key=lambda row: (-repeats[row.wording], row.wording))]
    assert len(order) > 2
    for start in range(len(order) + 1):
        for size in (1, 2, 4, 20):
            page = queue_counts.ids_by_repeats(member, queue, start, start + size)
            assert page == order[start : start + size]


def test_wordings_are_ranked_without_what_is_set_aside_or_skipped(records, lead):
    member = lead.memberships.get()
    assert queue_counts.most_repeated(member, Queue(whose="everyone"), 2) == ["sick", "cold"]
    assert queue_counts.most_repeated(member, Queue(), 2) == ["cold", "sick"]
    Skip.objects.bulk_create(Skip(record=row, user=lead) for row in records if row.wording == "cold")
    assert queue_counts.most_repeated(member, Queue(), 9) == ["sick", "dizzy", "foggy"]


def test_a_queue_can_be_one_document_by_its_id(records, lead):
    member, document = lead.memberships.get(), records[-1].document
    assert list(queues.records(member, Queue(text=document.key))) == records[-3:]


def test_effort_leaves_out_what_was_undone(records, project, lead):
    decide(lead, records[0], "S:1", seconds=2)
    decide(lead, records[1], "S:1", seconds=4)
    slow = decide(lead, records[2], "S:1", seconds=60)
    undoing.undo(user=lead, project=project, of=slow.token)
    assert team.efforts(project) == [team.Effort(lead.username, 2, 0, 0, 3.0)]
