"""Which documents, mentions and decisions an export's filters keep."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from pipeline.documents import Status
from pipeline.text.spans import Segments, Span, extent
from pipeline.text.words import sentences
from reviewapp.exports.models import Export
from reviewapp.exports.options import Options
from reviewapp.projects.models import Corpus, Document, Project
from reviewapp.review.ledger import Ledger
from reviewapp.review.models import Decision
from reviewapp.runs.models import Work


@dataclass(frozen=True)
class Selection:
    project: Project
    options: Options
    last_decision: int
    since: Export | None

    @property
    def corpora(self) -> QuerySet[Corpus]:
        corpora = self.project.corpora.order_by("pk")
        return corpora.filter(pk__in=self.options.corpora) if self.options.corpora else corpora

    @property
    def documents(self) -> QuerySet[Document]:
        """Those in which the filters may find something."""
        documents = Document.objects.filter(corpus__in=self.corpora)
        if self.options.metadata:
            documents = documents.filter(metadata__contains=self.options.metadata)
        after = self.since.last_decision if self.since else 0
        decisions = Decision.objects.filter(document=OuterRef("pk"), pk__gt=after, pk__lte=self.last_decision)
        if self.options.decisions_only:
            return documents.filter(Exists(decisions))
        if self.since:
            return documents.filter(Exists(decisions) | Exists(self.new_work.filter(document=OuterRef("pk"))))
        return documents

    @property
    def new_work(self) -> QuerySet[Work]:
        """Documents' passes through the active runs, without those that the earlier export had."""
        work = Work.objects.filter(run__active=True)
        return work.filter(finished_at__gt=self.since.taken_at) if self.since else work

    @property
    def keeps_bare_documents(self) -> bool:
        """Whether a document is written even when none of its mentions is."""
        return not (self.options.decisions_only or self.since)

    def keeps_status(self, status: Status) -> bool:
        return not self.options.statuses or status in self.options.statuses

    def keeps(self, decision: Decision, ledger: Ledger) -> bool:
        options = self.options
        if options.adjudicated_only and decision.stage != Decision.Stage.ADJUDICATION:
            return False
        if options.reviewers:
            both = (decision, ledger.seconds.get(decision.pk, decision))
            if not any(each.user.username in options.reviewers for each in both):
                return False
        if options.decided_from or options.decided_until:
            day = timezone.localdate(decision.at)
            if not (options.decided_from or date.min) <= day <= (options.decided_until or date.max):
                return False
        return self.keeps_status(Status.REVIEWED)


def still_complete(text: str, complete: Sequence[Span], missing: Sequence[Segments]) -> tuple[Span, ...]:
    """Without the sentences of mentions that the export lacks. A model would learn to miss those."""
    if not (complete and any(missing)):
        return tuple(complete)
    every = sentences(text)
    starts = [start for start, _ in every]
    spoiled = {
        number
        for start, end in (extent(segments) for segments in missing if segments)
        for number in range(bisect_right(starts, start) - 1, bisect_left(starts, end))
    }
    kept: list[Span] = []
    for start, end in complete:
        for number in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            if number not in spoiled:
                a, b = max(start, every[number][0]), min(end, every[number][1])
                kept.append((kept.pop()[0] if kept and kept[-1][1] == a else a, b))
    return tuple(kept)
