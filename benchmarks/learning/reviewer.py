"""Gold at the desk: a reviewer who is always right, and the score of what an export would hold."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypedDict

from pipeline.documents import Annotation
from pipeline.measure.counts import MatchCounts
from pipeline.measure.scoring import score_document
from pipeline.text.spans import Segments, as_segments, extent, overlap
from pipeline.text.words import sentence_around
from pipeline.vocabulary import Vocabulary
from reviewapp.projects.models import Corpus, Document, Membership
from reviewapp.review import assignments, completing, deciding, queues, repeats
from reviewapp.review.current import current_mentions
from reviewapp.review.deciding import Subject
from reviewapp.review.live_decisions import LiveDecisions, live_decisions_by_document, live_decisions_of
from reviewapp.review.marks import State, marks
from reviewapp.review.models import Decision
from reviewapp.review.queues import Order, Queue
from reviewapp.runs.models import Record
from reviewapp.training.active_learning import most_uncertain_documents


class Point(TypedDict):
    decisions: int
    """One that is applied to its repeats counts once."""
    copies: int
    characters: int
    f1: float


class DocumentScore(NamedTuple):
    tally: MatchCounts
    decisions: int
    copies: int
    characters: int


class Reviewer:
    def __init__(self, member: Membership, corpus: Corpus, vocabulary: Vocabulary) -> None:
        self._member, self._vocabulary = member, vocabulary
        self.documents = {each.pk: each for each in corpus.documents.order_by("pk")}
        self._gold = {
            pk: [Annotation(as_segments(each["spans"]), tuple(each["codes"])) for each in row.gold or ()]
            for pk, row in self.documents.items()
        }
        self._answers = {pk: self._usable(gold) for pk, gold in self._gold.items()}

    def decide(self, record: Record, *, with_repeats: bool = True) -> set[int]:
        """Accept, recode, move or reject a record. Returns the documents that changed."""
        [mentions] = self._right_answers([record])
        ticked = self._ticked_repeats(record, mentions) if with_repeats else []
        return self._decide(Subject.of(record), mentions, ticked)

    def read_in_full(self, pk: int) -> set[int]:
        """Decide what is held or wrong, add what is missing, and mark the text complete."""
        document, changed = self.documents[pk], {pk}
        whole = (0, len(document.text))
        for mark in marks(
            self._member.project, document, live_decisions_of(self._member.project, document), whole
        ):
            answer = self._answers[pk].get(mark.segments)
            right = answer and mark.codes and set(mark.codes) <= set(answer.codes)
            if (
                mark.undecided
                and mark.record
                and not (right and mark.state is State.SHIPPED)
                and mark.segments not in live_decisions_of(self._member.project, document).places
            ):
                changed |= self.decide(mark.record)
        shown = {
            mark.segments
            for mark in marks(
                self._member.project, document, live_decisions_of(self._member.project, document), whole
            )
            if mark.undecided
        }
        for place, mention in self._missing(pk, live_decisions_of(self._member.project, document)).items():
            if place not in shown:
                self._decide(Subject(pk), [mention])
        seen = completing.fingerprint(
            completing.within(
                marks(
                    self._member.project, document, live_decisions_of(self._member.project, document), whole
                ),
                whole,
            )
        )
        user, project = self._member.user, self._member.project
        completing.complete(user=user, project=project, document_id=pk, stretch=whole, seen=seen)
        return changed

    def step(self) -> set[int] | None:
        """The least trusted held record, or else the document most worth reading. None if neither is left."""
        if record := queues.records(self._member, Queue(order=Order.LEAST_TRUSTED)).first():
            return self.decide(record)
        user, project = self._member.user, self._member.project
        # A document whose records are all decided has no doubt left, and may still lack mentions.
        worth = most_uncertain_documents(project, 1)
        document = worth[0] if worth else assignments.next_to_read(user=user, project=project)
        return self.read_in_full(document.pk) if document else None

    def standing(self, ids: Collection[int]) -> dict[int, DocumentScore]:
        """For each document: its current mentions against gold, and the effort spent on it."""
        documents = [self.documents[pk] for pk in ids]
        decided = live_decisions_by_document(self._member.project, documents)
        found = {}
        for pk, mentions in current_mentions(self._member.project, documents, decided).items():
            said = [Annotation(each.segments, each.codes) for each in mentions]
            tally = score_document(said, self._gold[pk], self._vocabulary).counts.exact.coded
            rows = decided[pk].decisions
            copies = sum(row.way == Decision.Way.BULK for row in rows)
            found[pk] = DocumentScore(
                tally, len(rows) - copies, copies, _read(self.documents[pk], decided[pk])
            )
        return found

    def _right_answers(self, records: Sequence[Record]) -> Iterator[list[Annotation]]:
        """What belongs in each record's place. A mention that it does not touch goes unnoticed."""
        decided = live_decisions_by_document(
            self._member.project, [self.documents[pk] for pk in {each.document_id for each in records}]
        )
        for record in records:
            place, pk = as_segments(record.segments), record.document_id
            missing = self._missing(pk, decided[pk])
            yield (
                [missing[place]]
                if place in missing
                else [m for at, m in missing.items() if overlap(at, place)]
            )

    def _ticked_repeats(self, record: Record, mentions: Sequence[Annotation]) -> list[Record]:
        """The desk's preview of the repeats, without those for which the same decision would be wrong."""
        if (decision := _copyable(record, mentions)) is None:
            return []
        previewed = list(repeats.of(self._member, record, second_review=False)[: repeats.MOST])
        answers = zip(previewed, self._right_answers(previewed), strict=True)
        return [each for each, answer in answers if _copyable(each, answer) == decision]

    def _decide(
        self, subject: Subject, mentions: Sequence[Annotation], ticked: Sequence[Record] = ()
    ) -> set[int]:
        user, project = self._member.user, self._member.project
        rows = deciding.decide(user=user, project=project, subject=subject, mentions=mentions, repeats=ticked)
        return {row.document_id for row in rows}

    def _missing(self, pk: int, decided: LiveDecisions) -> dict[Segments, Annotation]:
        placed = {each.segments for row in decided.decisions for each in row.resulting}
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


def point(standing: Mapping[int, DocumentScore]) -> Point:
    tallies, decisions, copies, characters = zip(*standing.values(), strict=True)
    f1 = sum(tallies, MatchCounts()).f1 or 0
    return Point(decisions=sum(decisions), copies=sum(copies), characters=sum(characters), f1=f1)


def _copyable(record: Record, mentions: Sequence[Annotation]) -> list[frozenset[str]] | None:
    """A decision's codes; empty for a rejection. None if it moves a boundary, which is never copied."""
    if any(each.segments != as_segments(record.segments) for each in mentions):
        return None
    return [frozenset(each.codes) for each in mentions]


def _read(document: Document, decided: LiveDecisions) -> int:
    """Complete text, and the sentence around each decision or copy. No character counts twice."""
    sentences = [sentence_around(document.text, extent(place)) for place in decided.places]
    return len({at for span in (*decided.complete, *sentences) for at in range(*span)})
