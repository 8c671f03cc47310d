"""Which records a person is working through, and in what order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Q, QuerySet, TextChoices

from pipeline.readers import lexicon, sample, similar
from pipeline.records import AnswerKind
from pipeline.text.wording import wording
from pipeline.verdicts import CheckOutcome, JudgeOutcome, VotingOutcome
from reviewapp.conditions import among
from reviewapp.projects import metadata
from reviewapp.projects.models import Document, Membership
from reviewapp.review import waiting
from reviewapp.review.models import Pending
from reviewapp.review.progress import HELD, SHIPPED
from reviewapp.runs.models import Record, Run
from reviewapp.vocabularies.hierarchy import has_concept

DOCUMENT_ORDER = ("run_id", "document_id", "start", "pk")


class Show(TextChoices):
    HELD = "held", "Held"
    SECOND = "second", "Second review"
    SHIPPED = "shipped", "Shipped"
    ADJUDICATION = "adjudication", "Disagreements"
    LEAD = "lead", "Passed to the lead"

    @property
    def lead_only(self) -> bool:
        return self in (Show.ADJUDICATION, Show.LEAD)


class ReasonFilter(TextChoices):
    NOT_A_NAME = "not_a_name", "Not a name of the concept"
    NAME_ONLY = "name_only", "Found only by name"
    SIMILAR_ONLY = "similar_only", "Found only by likeness to a name"
    NONE_ON_MENU = "none_on_menu", "Nothing on the menu fits"
    NO_ANSWER = "no_answer", "No answer"
    UNPLACED = "unplaced", "Not found in the text"
    FAILED_CHECK = "failed_check", "Failed the vocabulary check"
    SAMPLE = "sample", "Found only by a vote"
    DOUBTFUL = "doubtful", "A doubtful quote of a model's"
    CONFLICT = "conflict", "Overlaps a decision"


class VotesFilter(TextChoices):
    SPLIT = "split", "Not unanimous"
    UNANIMOUS = "unanimous", "Unanimous"
    MISSING = "missing", "No votes"


class JudgeFilter(TextChoices):
    RIGHT = "right", "Agrees"
    WRONG = "wrong", "Doubts the pick"
    NOT_ON_MENU = "not_on_menu", "Says it is not on the menu"
    NOT_A_MENTION = "not_a_mention", "Doubts the words"
    MISSING = "missing", "No verdict"


class AssigneeFilter(TextChoices):
    MINE = "mine", "Assigned to me"
    OPEN = "open", "Open to all"
    TO_READ = "to_read", "Queued for reading in full"
    EVERYONE = "everyone", "Other people's too"


class Order(TextChoices):
    DOCUMENT = "document", "By document"
    REPEATED = "repeated", "Most repeated"
    LEAST_TRUSTED = "least_trusted", "Least trusted first"
    MOST_TRUSTED = "most_trusted", "Most trusted first"


# A run at a time, since two runs' scores need not be on one scale.
_BY_TRUST: dict[str, tuple[str, ...]] = {
    Order.LEAST_TRUSTED: ("run_id", "trust", "pk"),
    Order.MOST_TRUSTED: ("run_id", "-trust", "-pk"),
}
_REASONS: dict[str, Q] = {
    ReasonFilter.NOT_A_NAME: Q(check_outcome=CheckOutcome.BAND, answer_kind=AnswerKind.CONCEPT),
    ReasonFilter.NAME_ONLY: Q(readers=[lexicon.READER.name]),
    ReasonFilter.SIMILAR_ONLY: Q(readers=[similar.READER.name]),
    ReasonFilter.NONE_ON_MENU: Q(answer_kind=AnswerKind.NONE_ON_MENU),
    ReasonFilter.NO_ANSWER: Q(answer_kind=AnswerKind.NO_ANSWER),
    ReasonFilter.UNPLACED: Q(start=None),
    ReasonFilter.FAILED_CHECK: Q(check_outcome=CheckOutcome.REJECT),
    ReasonFilter.SAMPLE: Q(readers=[sample.READER.name]),
    ReasonFilter.DOUBTFUL: Q(doubtful=True),
    ReasonFilter.CONFLICT: Q(standing=Record.Standing.CONFLICT),
}
_VOTES: dict[str, list[VotingOutcome]] = {
    VotesFilter.SPLIT: [VotingOutcome.MAJORITY, VotingOutcome.OUTVOTED, VotingOutcome.SPLIT],
    VotesFilter.UNANIMOUS: [VotingOutcome.UNANIMOUS],
    VotesFilter.MISSING: [VotingOutcome.NOT_RUN, VotingOutcome.COULD_NOT_RUN],
}
_NO_VERDICT = [JudgeOutcome.NOT_RUN, JudgeOutcome.COULD_NOT_RUN]

WHOSE: dict[str, str] = {
    "": waiting.MINE_OR_OPEN,
    AssigneeFilter.MINE: waiting.MINE,
    AssigneeFilter.OPEN: waiting.OPEN_TO_ALL,
    AssigneeFilter.TO_READ: waiting.TO_READ,
    AssigneeFilter.EVERYONE: "true",
}


@dataclass(frozen=True, slots=True)
class Queue:
    """An empty filter lets everything through."""

    show: Show = Show.HELD
    corpus: int | None = None
    reason: str = ""
    votes: str = ""
    judge: str = ""
    concept: str = ""
    """The answer's code, or part of its name, or the same of one of its ancestors."""
    text: str = ""
    """Part of the mention's words, all of them in double quotes, or a document's id."""
    metadata: str = ""
    """A value that the document has, written `site=north`."""
    after_document: int = 0
    """Only the documents that arrived after the one with this id."""
    whose: str = ""
    """By default, what is assigned to this person and what is open to all."""
    order: str = Order.DOCUMENT


def active_runs(member: Membership, queue: Queue) -> tuple[int, ...]:
    runs = Run.objects.filter(project=member.project_id, active=True).order_by("pk")
    return tuple((runs.filter(corpus=queue.corpus) if queue.corpus else runs).values_list("pk", flat=True))


def records(member: Membership, queue: Queue, runs: Sequence[int] | None = None) -> QuerySet[Record]:
    """The queue's records by trust or by document, whether or not somebody has them on screen."""
    if queue.show in (Show.HELD, Show.SHIPPED):
        rows = undecided(member, active_runs(member, queue) if runs is None else runs, queue.whose)
        rows = rows.filter(HELD & _not_telling(member, queue) if queue.show is Show.HELD else SHIPPED)
    else:
        rows = pending(member, Pending.Needs(queue.show))
        rows = rows.filter(document__corpus=queue.corpus) if queue.corpus else rows
    return rows.filter(*_filters(member, queue)).order_by(*ordering(queue))


def ordering(queue: Queue) -> tuple[str, ...]:
    """A run's doubtful records come last. No rule ships them."""
    run, *within = _BY_TRUST.get(queue.order, DOCUMENT_ORDER)
    return (run, "doubtful", *within) if queue.show is Show.HELD else (run, *within)


def _not_telling(member: Membership, queue: Queue) -> Q:
    hidden = waiting.NOTHING_HIDDEN if queue.reason == ReasonFilter.CONFLICT else waiting.NOT_TELLING
    return Q(waiting.where(hidden, member))


def undecided(member: Membership, runs: Sequence[int], whose: str = "") -> QuerySet[Record]:
    """The runs' records that were not passed to the lead, nor assigned elsewhere. Add their standing."""
    return Record.objects.filter(
        waiting.where(f"{waiting.UNDECIDED} AND {WHOSE[whose]}", member), run__in=runs
    )


def pending(member: Membership, needs: Pending.Needs) -> QuerySet[Record]:
    return Record.objects.filter(waiting.where(waiting.pending(needs), member))


def is_filtered(member: Membership, queue: Queue) -> bool:
    """Whether it leaves out more of the held or shipped records than those that are set aside."""
    return (
        queue.show not in (Show.HELD, Show.SHIPPED)
        or queue.whose in (AssigneeFilter.MINE, AssigneeFilter.TO_READ)
        or bool(_filters(member, queue))
    )


def _filters(member: Membership, queue: Queue) -> list[Q]:
    filters = []
    if queue.reason:
        filters.append(_REASONS[queue.reason])
    if queue.votes:
        filters.append(_said("voting_outcome", _VOTES[queue.votes], both=queue.votes == VotesFilter.MISSING))
    if queue.judge:
        missing = queue.judge == JudgeFilter.MISSING
        filters.append(_said("judge_outcome", _NO_VERDICT if missing else [queue.judge], both=missing))
    if queue.concept:
        filters.append(Q(has_concept(member.project_id, queue.concept, "further_codes", "code")))
    if queue.text:
        # As an array of ids, so that indexes serve both sides.
        named = Document.objects.filter(corpus__project=member.project.home_id, key=queue.text)
        filters.append(_worded(queue.text) | Q(among("document", ArraySubquery(named.values("pk")))))
    if queue.after_document:
        filters.append(Q(document__gt=queue.after_document))
    if queue.metadata:
        filters.append(metadata.has(metadata.wanted(queue.metadata), "document__metadata"))
    return filters


def _said(column: str, outcomes: Sequence[str], *, both: bool) -> Q:
    """By the language model, or by the built-in evidence beside it."""
    own, built_in = (Q(**{f"{prefix}{column}__in": outcomes}) for prefix in ("", "built_in_"))
    return own & built_in if both else own | built_in


def _worded(text: str) -> Q:
    if quoted := re.fullmatch(r'["“](.+)["”]', text):
        return Q(wording=wording(quoted[1]))
    return Q(wording__contains=wording(text)) | Q(quote__icontains=text)
