"""Gold at the desk: a reviewer who is always right, and the score of what an export would hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict

from pipeline.documents import Annotation
from pipeline.measure.counts import Tally
from pipeline.measure.scoring import score_document
from pipeline.text.spans import Segments, as_segments, extent, overlap
from pipeline.text.words import sentence_around
from pipeline.vocabulary import Vocabulary
from reviewapp.learning.worth import worth_reading
from reviewapp.projects.models import Corpus, Document, Membership
from reviewapp.review import assignments, completing, deciding, queues
from reviewapp.review.current import current_mentions
from reviewapp.review.deciding import Subject
from reviewapp.review.ledger import Ledger, ledger_of, ledgers
from reviewapp.review.marks import marks
from reviewapp.review.queues import Order, Queue
from reviewapp.runs.models import Record


class Point(TypedDict):
    decisions: int
    characters: int
    f1: float


class Reviewer:
    def __init__(self, member: Membership, corpus: Corpus, vocabulary: Vocabulary) -> None:
        self._member, self._vocabulary = member, vocabulary
        self.documents = {each.pk: each for each in corpus.documents.order_by("pk")}
        self._gold = {
            pk: [Annotation(as_segments(each["spans"]), tuple(each["codes"])) for each in row.gold or ()]
            for pk, row in self.documents.items()
        }
        self._answers = {pk: self._usable(gold) for pk, gold in self._gold.items()}

    def decide(self, record: Record) -> None:
        """Accept, recode, move or reject one record. A mention that it does not touch goes unnoticed."""
        place, missing = as_segments(record.segments), self._missing(record.document_id)
        touched = (
            [missing[place]] if place in missing else [m for at, m in missing.items() if overlap(at, place)]
        )
        self._decide(Subject.of(record), touched)

    def read_in_full(self, pk: int) -> None:
        """Mend what is wrong, add what is missing, and accept the rest by marking the text complete."""
        document = self.documents[pk]
        whole = (0, len(document.text))
        for mark in marks(document, ledger_of(document), whole):
            answer = self._answers[pk].get(mark.segments)
            right = answer and mark.codes and set(mark.codes) <= set(answer.codes)
            if (
                mark.undecided
                and mark.record
                and not right
                and mark.segments not in ledger_of(document).places
            ):
                self.decide(mark.record)
        shown = {mark.segments for mark in marks(document, ledger_of(document), whole) if mark.undecided}
        for place, mention in self._missing(pk).items():
            if place not in shown:
                self._decide(Subject(pk), [mention])
        seen = completing.fingerprint(completing.within(marks(document, ledger_of(document), whole), whole))
        user, project = self._member.user, self._member.project
        completing.complete(user=user, project=project, document_id=pk, stretch=whole, seen=seen)

    def step(self) -> int | None:
        """The least trusted held record, or else the document most worth reading. Returns the document."""
        if record := queues.records(self._member, Queue(order=Order.LEAST_TRUSTED)).first():
            self.decide(record)
            return record.document_id
        user, project = self._member.user, self._member.project
        # A document whose records are all decided has no doubt left, and may still lack mentions.
        worth = worth_reading(project, 1)
        if document := worth[0] if worth else assignments.next_to_read(user=user, project=project):
            self.read_in_full(document.pk)
        return document.pk if document else None

    def standing(self, ids: Collection[int]) -> dict[int, tuple[Tally, int, int]]:
        """For each document: its current mentions against gold, its decisions, and the characters read."""
        documents = [self.documents[pk] for pk in ids]
        decided = ledgers(documents)
        found = {}
        for pk, mentions in current_mentions(documents, decided).items():
            said = [Annotation(each.segments, each.codes) for each in mentions]
            tally = score_document(said, self._gold[pk], self._vocabulary).counts.exact.coded
            found[pk] = tally, len(decided[pk].decisions), _read(self.documents[pk], decided[pk])
        return found

    def _decide(self, subject: Subject, mentions: Sequence[Annotation]) -> None:
        deciding.decide(
            user=self._member.user, project=self._member.project, subject=subject, mentions=mentions
        )

    def _missing(self, pk: int) -> dict[Segments, Annotation]:
        decisions = ledger_of(self.documents[pk]).decisions
        placed = {each.segments for row in decisions for each in row.resulting}
        return {place: each for place, each in self._answers[pk].items() if place not in placed}

    def _usable(self, gold: Sequence[Annotation]) -> dict[Segments, Annotation]:
        """The desk takes only the vocabulary's current codes."""
        resolve = self._vocabulary.resolve
        return {
            each.segments: replace(
                each, codes=tuple(c.code for code in each.codes for c in resolve(code) if c.active)
            )
            for each in gold
        }


def point(standing: Mapping[int, tuple[Tally, int, int]]) -> Point:
    tallies, decisions, characters = zip(*standing.values(), strict=True)
    return Point(decisions=sum(decisions), characters=sum(characters), f1=sum(tallies, Tally()).f1 or 0)


def _read(document: Document, ledger: Ledger) -> int:
    """Complete text, and the sentence around each decision. No character counts twice."""
    sentences = [sentence_around(document.text, extent(place)) for place in ledger.places]
    return len({at for span in (*ledger.complete, *sentences) for at in range(*span)})
