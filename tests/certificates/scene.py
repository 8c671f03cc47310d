"""A run that is just large enough to audit, and short ways to audit it."""

from dataclasses import replace

from pipeline.documents import Annotation
from reviewapp.audits import auditing, closing, starting
from reviewapp.runs import record_storage
from tests.review import scene

TERMS = starting.Terms(precision=0.7, confidence=0.9, most_audits=8)


def sixty_records(corpus, lead):
    """All held, all coded S:1, and equally trusted."""
    texts = [f"Post {n}: " + "so [foggy] now. " * 20 for n in range(3)]
    run = scene.run(corpus, lead, *texts)[0].run
    run.records.update(trust=0.5)
    return run


def start(lead, run, **terms):
    return starting.start_audit(user=lead, run=run, terms=replace(TERMS, **terms))


def answer_all(user, audit, *codes):
    while draw := auditing.next_draw(user=user, audit=audit):
        auditing.answer(user=user, draw=draw, accepted=Annotation(draw.claim.segments, codes))


def audited(lead, run, *codes):
    answer_all(lead, audit := start(lead, run), *codes)
    closing.close_audit(user=lead, audit=audit)
    run.refresh_from_db()
    return audit


def records_by_document(run):
    return {
        each: record_storage.load(list(run.records.filter(document=each).order_by("pk")))
        for each in run.corpus.documents.order_by("pk")
    }
