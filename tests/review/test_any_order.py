"""Three people do anything at all to one document, in a seeded order."""

import random
from contextlib import suppress

import pytest

from pipeline.documents import Annotation
from reviewapp.errors import UserError
from reviewapp.review import assignments, completing, deciding, progress
from reviewapp.review.current import current_mentions
from reviewapp.review.ledger import ledger_of
from reviewapp.review.marks import marks
from reviewapp.review.models import Decision, Pending
from reviewapp.review.undoing import undo
from tests.review.scene import current, run

WORDS = [((0, 2),), ((3, 5),), ((6, 8),), ((9, 11),), ((0, 5),), ((0, 2), (6, 8))]


def act(chance, user, project, document):
    stretch = (0, len(document.text))
    seen = marks(document, ledger_of(document).as_seen_by(user), stretch)
    mentions = [
        Annotation(each, (f"S:{chance.randint(1, 2)}",))
        for each in chance.sample(WORDS, chance.randint(0, 2))
    ]
    mark, roll, who = chance.choice(seen), chance.random(), {"user": user, "project": project}
    if roll < 0.2:
        undo(**who)
    elif roll < 0.25:
        completing.complete(
            **who, document_id=document.pk, stretch=stretch, seen=completing.fingerprint(seen)
        )
    elif roll < 0.35:
        deciding.decide(**who, subject=deciding.Subject(document.pk), mentions=mentions[:1])
    else:
        in_place = [Annotation(mark.segments, each.codes) for each in mentions[:1]]
        deciding.decide(**who, subject=mark.subject(document), mentions=in_place if roll < 0.8 else mentions)


@pytest.mark.parametrize("seed", [4, 39])
def test_counts_stay_true_and_undoing_everything_restores_the_run(
    project, corpus, vocabulary, lead, annotator, teammate, seed
):
    assignments.set_second_share(user=lead, project=project, share=100 * (seed % 2))
    document = run(corpus, lead, "[aa] [bb] {cc} dd")[0].document
    chance, before = random.Random(seed), current(document)
    for _ in range(30):
        with suppress(UserError):
            act(chance, chance.choice([lead, annotator, teammate]), project, document)
        statuses = [each.status for each in current_mentions([document])[document.pk]]
        counts = progress.counts(project)
        assert (counts.held, counts.shipped) == (statuses.count("held"), statuses.count("shipped"))
        assert counts.reviewed == len(ledger_of(document).in_force)
    standing = Decision.objects.not_undone().order_by("-pk")
    assert standing.count() > 3
    while row := standing.first():
        undo(user=row.user, project=project, of=row.token)
    assert (current(document), Pending.objects.count()) == (before, 0)
