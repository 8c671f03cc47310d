"""Decisions, which are only ever added, and the desk's working state, which follows from them."""

from collections.abc import Iterable
from functools import cached_property

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from pipeline.attribute import AttributeChoices, as_choices
from pipeline.documents import Annotation
from pipeline.text.spans import Segments, Span, as_segments
from reviewapp.conditions import Where
from reviewapp.projects.models import Document, Project
from reviewapp.review.append_only import AppendOnly
from reviewapp.runs.models import Record
from reviewapp.tallies import Tallied, Tally
from reviewapp.vocabularies.models import Vocabulary

UNPLACED: Span = (-1, 0)
"""Where a quote with no place counts as lying: just before the text."""
ANYWHERE: Span = (-1, 2**31 - 1)

_NEWEST = 2**63 - 1
_NOT_UNDONE = """
    {0} <= {1} AND {2} <> 'undo'
    AND NOT EXISTS (SELECT FROM review_decision undo WHERE undo.undoes_id = {0} AND undo.id <= {1})
"""
_NOT_SUPERSEDED = """
    NOT EXISTS (
        SELECT FROM review_decision later
        WHERE later.document_id = {2} AND later.supersedes <> '{{}}' AND {0} = ANY (later.supersedes)
        AND later.id <= {1}
        AND NOT EXISTS (SELECT FROM review_decision undo WHERE undo.undoes_id = later.id AND undo.id <= {1})
    )
"""
_UNDONE = "{0} = ANY(ARRAY(SELECT undoes_id FROM review_decision WHERE undoes_id IS NOT NULL))"
_LAPSED = """{0} = ANY(ARRAY(
    SELECT undoes_id FROM review_decision WHERE undoes_id IS NOT NULL
    UNION ALL
    SELECT unnest(supersedes) FROM review_decision later WHERE supersedes <> '{{}}'
    AND NOT EXISTS (SELECT FROM review_decision undo WHERE undo.undoes_id = later.id)
))"""
LIVE = " AND ".join(
    [
        _NOT_UNDONE.format("decision.id", _NEWEST, "decision.kind"),
        _NOT_SUPERSEDED.format("decision.id", _NEWEST, "decision.document_id"),
    ]
)
"""`live()`, for plain SQL that calls the table `decision`."""


def reach_of(places: Iterable[Segments]) -> Span:
    """The shortest stretch that holds all the places."""
    offsets = [offset for segments in places for span in segments or [UNPLACED] for offset in span]
    return (min(offsets), max(offsets)) if offsets else ANYWHERE


class DecisionQuerySet(models.QuerySet["Decision"]):
    def not_undone(self, up_to: int | None = None) -> "DecisionQuerySet":
        return self.filter(Where(_NOT_UNDONE, "pk", _NEWEST if up_to is None else up_to, "kind"))

    def live(self, up_to: int | None = None) -> "DecisionQuerySet":
        """Neither undone nor superseded, as things stood when `up_to` was the newest id."""
        newest = _NEWEST if up_to is None else up_to
        return self.not_undone(up_to).filter(Where(_NOT_SUPERSEDED, "pk", newest, "document_id"))

    def undone(self) -> "DecisionQuerySet":
        return self.filter(Where(_UNDONE, "pk"))

    def lapsed(self) -> "DecisionQuerySet":
        """Undone or superseded. These are few, so counting all the others is faster by way of them."""
        return self.filter(Where(_LAPSED, "pk"))


class Decision(models.Model):
    """What a person said about a place in a document. A trigger refuses every update and delete."""

    class Kind(models.TextChoices):
        MENTIONS = "mentions"
        """`mentions` stand in place of `replaces`. With none, that was not a mention."""
        COMPLETE = "complete"
        """No mention is missing between `start` and `end`."""
        NOTE = "note"
        REFERRAL = "referral"
        """Passed to the lead."""
        UNDO = "undo"

    class Way(models.TextChoices):
        SINGLE = "single"
        BULK = "bulk"
        """Copied from a decision on the same words, after a preview."""
        COMPLETION = "completion"
        """Accepted as it stood when its text was marked complete."""
        IMPORT = "import"

    class Stage(models.TextChoices):
        ONLY = "only"
        FIRST = "first"
        """Drawn for a blind second review."""
        SECOND = "second"
        """Of a referral: it was the second review that was passed on."""
        ADJUDICATION = "adjudication"

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="decisions")
    vocabulary = models.ForeignKey(Vocabulary, models.RESTRICT, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    token = models.UUIDField()
    """Made by the client. One action's rows share it: they are sent, repeated and undone together."""
    position = models.PositiveIntegerField(default=0)
    """Among the rows of one action."""

    kind = models.CharField(max_length=8, choices=Kind, default=Kind.MENTIONS)
    way = models.CharField(max_length=10, choices=Way, default=Way.SINGLE)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.ONLY)

    replaces = models.JSONField(default=list)
    """The segments of each mention that this is about. Empty segments stand for an unplaced quote."""
    quote = models.TextField(blank=True)
    wording = models.TextField(blank=True)
    """The words that were asked about, and their key. Both are empty for an added mention."""
    start = models.IntegerField(null=True, blank=True)
    end = models.IntegerField(null=True, blank=True)
    note = models.TextField(blank=True)
    reach_start = models.IntegerField(default=ANYWHERE[0], db_default=ANYWHERE[0])
    reach_end = models.IntegerField(default=ANYWHERE[1], db_default=ANYWHERE[1])
    """All that it says lies between these, so that the desk can load a part of a long document."""

    supersedes = ArrayField(models.BigIntegerField(), default=list)
    """The earlier decisions on this document that stop being live while this one stands."""
    first = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="second_reviews")
    undoes = models.OneToOneField("self", models.CASCADE, null=True, blank=True, related_name="undo")

    record = models.ForeignKey(
        Record,
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    """The record that was asked about. The decision outlives it, so the row may be gone."""
    shown = models.JSONField(default=dict)
    """`{"menu": [[code, name], ...], "answer", "code", "votes", "judge", "judge_line"}`, where shown.

    `"chosen_from"` is a second list like `"menu"`: search results, or the menu of other words.
    """
    seconds = models.FloatField(null=True, blank=True)
    """How long the person looked."""

    objects = DecisionQuerySet.as_manager()

    class Meta:
        constraints = [
            AppendOnly(name="decisions_are_append_only"),
            models.UniqueConstraint(fields=["token", "position"], name="one_action_a_token"),
            models.CheckConstraint(
                condition=Q(kind="undo", undoes__isnull=False) | (~Q(kind="undo") & Q(undoes__isnull=True)),
                name="undo_names_its_decision",
            ),
            Tallied(
                name="review_decisiontally",
                by={each: each for each in ("project_id", "user_id", "kind", "way")}
                | {"has_first": "first_id IS NOT NULL"},
            ),
        ]
        indexes = [
            # Serves the newest id, and exports since a snapshot.
            models.Index(fields=["project", "id"], name="decision_by_project"),
            # Serves "done today".
            models.Index(fields=["project", "at"], condition=~Q(way="import"), name="decision_by_time"),
            # Serves the team's pace, however many corrections were imported since.
            models.Index(fields=["project", "-id"], condition=Q(way="single"), name="decision_by_hand"),
            # Serves a person's history and undo.
            models.Index(fields=["project", "user", "-id"], condition=Q(position=0), name="decision_history"),
            # Serves earlier decisions on the same words.
            models.Index(fields=["project", "wording", "-id"], name="decision_by_wording"),
            # Serves the decisions in a part of a document.
            models.Index(fields=["document", "reach_end", "reach_start"], name="decision_by_reach"),
            # Serves the counts of a corpus's decisions and of those since a training, without reading rows.
            models.Index(
                fields=["project", "id"],
                include=["document"],
                condition=Q(kind="mentions"),
                name="decision_on_mentions",
            ),
            # Serves the documents that are complete.
            models.Index(fields=["document"], condition=Q(kind="complete"), name="decision_completing"),
            # Serves `live()`.
            models.Index(fields=["document"], condition=~Q(supersedes=[]), name="decision_superseding"),
        ]

    @cached_property
    def resulting(self) -> list["DecidedMention"]:
        """Its mentions. Whoever loads many decisions assigns these, or prefetches `mentions`."""
        return list(self.mentions.all())

    @property
    def replaced(self) -> tuple[Segments, ...]:
        return tuple(as_segments(segments) for segments in self.replaces)

    def set_reach(self, mentions: Iterable["DecidedMention"]) -> None:
        """Before it is saved. Otherwise the desk has to load its whole document."""
        stretch = [] if self.start is None or self.end is None else [((self.start, self.end),)]
        places = (*stretch, *self.replaced, *(mention.segments for mention in mentions))
        self.reach_start, self.reach_end = reach_of(places)

    def is_about(self, segments: Segments, wording: str) -> bool:
        """Whether it answers the record there, in any run. A quote with no place is known by its words."""
        return self.replaced[:1] == (segments,) and (bool(segments) or self.wording == wording)


class DecisionTally(Tally):
    """Undone and superseded ones count too."""

    project = models.ForeignKey(Project, models.DO_NOTHING, related_name="+", db_constraint=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    kind = models.CharField(max_length=8)
    way = models.CharField(max_length=10)
    has_first = models.BooleanField()


class DecidedMention(models.Model):
    """One of the mentions that a decision results in. As unchangeable as its decision."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="mentions")
    spans = models.JSONField()
    quote = models.TextField()
    wording = models.TextField()
    """The same key as `Record.wording`."""
    codes = ArrayField(models.TextField(), default=list)
    """Empty means that no concept exists."""
    denied = models.BooleanField(default=False)
    attributes = models.JSONField(default=dict, db_default={})
    """A choice by each attribute's name. One that is left out was not asked."""

    class Meta:
        ordering = ["pk"]
        constraints = [AppendOnly(name="decided_mentions_are_append_only")]
        # Serves earlier decisions on the same words.
        indexes = [models.Index(fields=["wording", "-id"], name="decided_by_wording")]

    @property
    def segments(self) -> Segments:
        return as_segments(self.spans)

    @property
    def attribute_choices(self) -> AttributeChoices:
        return as_choices(self.attributes)

    def as_annotation(self) -> Annotation:
        return Annotation(self.segments, tuple(self.codes), self.denied, attributes=self.attribute_choices)


class Pending(models.Model):
    """A record that waits for someone in particular. `settling.reconcile` derives these rows."""

    class Needs(models.TextChoices):
        SECOND = "second"
        ADJUDICATION = "adjudication"
        LEAD = "lead"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    decision = models.OneToOneField(Decision, models.CASCADE, related_name="pending")
    """The first review, or the referral."""
    record = models.ForeignKey(Record, models.CASCADE, related_name="pending")
    needs = models.CharField(max_length=12, choices=Needs)

    class Meta:
        # Serves the queues for second review, adjudication and the lead.
        indexes = [models.Index(fields=["project", "needs"], name="pending_by_need")]


class Lease(models.Model):
    """A record that is on somebody's screen."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="lease")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    tab = models.UUIDField()
    expires_at = models.DateTimeField()


class Skip(models.Model):
    record = models.ForeignKey(Record, models.CASCADE, related_name="skips", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "user"], name="one_skip_a_person")]


class Assignment(models.Model):
    """A document that the lead gave to one person, or queued for reading in full, or both."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="assignment")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    """Nobody means that it is open to all."""
    in_full = models.BooleanField(default=False)


class Policy(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="review_policy")
    second_share = models.PositiveSmallIntegerField(default=0)
    """The percentage of held records that get a blind second review."""

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(second_share__lte=100), name="share_is_a_percentage")
        ]
