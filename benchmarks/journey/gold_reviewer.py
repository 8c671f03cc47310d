"""A reviewer who answers as the gold does, through the functions that the desk calls, and counts the work."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pipeline.documents import Annotation
from pipeline.text.spans import Segments, as_segments, extent, overlap
from pipeline.text.words import sentence_around
from reviewapp.audits import auditing
from reviewapp.certificates.models import Audit
from reviewapp.projects.models import Document, Membership
from reviewapp.review import completing, deciding, passages, queue_counts, queues, repeats
from reviewapp.review.deciding import Subject
from reviewapp.review.live_decisions import live_decisions_by_document
from reviewapp.review.marks import Mark, marks
from reviewapp.review.queues import Order, Queue
from reviewapp.runs.models import Record

Gold = dict[str, Sequence[Annotation]]
"""By each document's key, with the vocabulary's own codes."""


@dataclass
class GoldReviewer:
    member: Membership
    gold: Gold
    decisions: int = 0
    """Actions. One that goes to many repeats counts once, and so does marking a page complete."""
    characters: int = 0
    """Each document that was read in full, and the sentence of every other record that was decided."""

    def decide_next(self, queue: Queue) -> bool:
        """False when the queue is empty."""
        rows = queues.records(self.member, queue).select_related("document")
        if queue.order == Order.REPEATED and (top := queue_counts.most_repeated(self.member, queue, 1)):
            rows = rows.filter(wording__in=top)
        if record := rows.first():
            self._decide(record, in_view=False)
        return record is not None

    def read(self, document: Document) -> None:
        self.characters += len(document.text)
        # Afresh each time, since a decision may have gone to its repeats in this document.
        while wrong := self._first_wrong(document):
            self._decide(wrong, in_view=True)
        there = {mark.segments for mark in self._marks(document) if mark.codes or mark.no_concept}
        missing = {each.segments: each for each in self.gold[document.key] if each.segments not in there}
        for missed in missing.values():
            self._send(Subject(document.pk), [missed])
        for number in range(1, passages.page_count(document.text) + 1):
            page = passages.page(document.text, number)
            seen = completing.fingerprint(completing.within(self._marks(document), page))
            completing.complete(
                user=self.member.user,
                project=self.member.project,
                document_id=document.pk,
                stretch=page,
                seen=seen,
            )
            self.decisions += 1

    def audit(self, audit: Audit) -> None:
        while draw := auditing.next_draw(user=self.member.user, audit=audit):
            accepted = nearest(self.gold[draw.document.key], draw.claim.segments)
            accepted = accepted and replace(
                accepted, denied=draw.claim.denied
            )  # Gold does not mark negation.
            auditing.answer(user=self.member.user, draw=draw, accepted=accepted)
            self.decisions += 1
            self.characters += sentence_length(draw.document.text, draw.claim.segments)

    def _decide(self, record: Record, in_view: bool) -> None:
        answer, alike = answer_to(record, self.gold), []
        if answer is not None:
            offered = repeats.of(self.member, record, second_review=False).select_related("document")
            alike = [each for each in offered[: repeats.MOST] if answer_to(each, self.gold) == answer]
        accepted = nearest(self.gold[record.document.key], as_segments(record.segments))
        if answer is None and accepted and self._is_marked(record.document, accepted.segments):
            accepted = None  # Another record has these words, so this one is spare.
        self._send(Subject.of(record), [replace(accepted, denied=record.denied)] if accepted else [], alike)
        self.characters += _sentences_of(alike if in_view else [record, *alike])

    def _send(self, subject: Subject, mentions: list[Annotation], alike: Sequence[Record] = ()) -> None:
        deciding.decide(
            user=self.member.user,
            project=self.member.project,
            subject=subject,
            mentions=mentions,
            repeats=alike,
        )
        self.decisions += 1

    def _first_wrong(self, document: Document) -> Record | None:
        undecided = (mark.record for mark in self._marks(document) if mark.undecided and mark.record)
        return next((each for each in undecided if not self._is_right(each)), None)

    def _is_right(self, record: Record) -> bool:
        return bool(record.codes) and answer_to(record, self.gold) == (True, frozenset(record.codes))

    def _is_marked(self, document: Document, segments: Segments) -> bool:
        return any(mark.segments == segments for mark in self._marks(document))

    def _marks(self, document: Document) -> list[Mark]:
        project = self.member.project
        live = live_decisions_by_document(project, [document])[document.pk]
        return marks(project, document, live, (0, len(document.text)))


def reviewing_everything(records: Sequence[Record], gold: Gold) -> tuple[int, int]:
    """The decisions and the characters that `GoldReviewer` would need for all these records."""
    answers = [(each.wording, answer_to(each, gold)) for each in records]
    moved = sum(answer is None for _, answer in answers)
    return moved + len({each for each in answers if each[1] is not None}), _sentences_of(records)


def answer_to(record: Record, gold: Gold) -> tuple[bool, frozenset[str]] | None:
    """Whether it is a mention, and its codes. None if its boundary must move, which goes to no repeat."""
    segments = as_segments(record.segments)
    if (found := nearest(gold[record.document.key], segments)) is None:
        return False, frozenset()
    return (True, frozenset(found.codes)) if found.segments == segments else None


def nearest(gold: Sequence[Annotation], segments: Segments) -> Annotation | None:
    touching = (each for each in gold if overlap(each.segments, segments))
    return max(
        touching, key=lambda each: (each.segments == segments, overlap(each.segments, segments)), default=None
    )


def sentence_length(text: str, segments: Segments) -> int:
    start, end = sentence_around(text, extent(segments)) if segments else (0, 0)
    return end - start


def _sentences_of(records: Iterable[Record]) -> int:
    return sum(sentence_length(each.document.text, as_segments(each.segments)) for each in records)
