"""The documents that an export would lack mentions of, for every place that sums a corpus up."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from reviewapp.projects.models import Corpus, Document, DocumentTally, Project
from reviewapp.review.assignments import is_complete
from reviewapp.runs.models import Run, Work, WorkTally
from reviewapp.tallies import counted, total

# For work, and for its tally. A document that waits only for more verdicts stays coded.
_FAILED = Q(state=Work.State.FAILED)
_CODED = ~_FAILED & (Q(state=Work.State.DONE) | Q(has_records__isnull=False))
_WITHOUT_RECORDS = ~_FAILED & Q(has_records=False)


@dataclass(frozen=True, slots=True)
class DocumentCounts:
    """By the active runs. A document that a person has marked complete counts only in `total`."""

    total: int
    uncoded: int
    failed: int
    without_records: int
    """The run read them, and found no mention."""

    @property
    def unfinished(self) -> int:
        return self.uncoded + self.failed

    @property
    def gaps(self) -> list[str]:
        phrases = (
            (self.uncoded, f"{pluralize(self.uncoded, 'is,are')} not coded yet"),
            (self.failed, "failed"),
            (self.without_records, f"{pluralize(self.without_records, 'has,have')} no record"),
        )
        return [f"{count:,} {phrase}" for count, phrase in phrases if count]

    @property
    def sentence(self) -> str:
        """Empty if there is no gap."""
        if not self.gaps:
            return ""
        return f"Of {self.total:,} document{pluralize(self.total)}, {get_text_list([*self.gaps], 'and')}."


def of_project(project: Project) -> DocumentCounts:
    return summed(by_corpus(project, project.corpora.values_list("pk", flat=True)).values())


def of_corpus(project: Project, corpus: Corpus) -> DocumentCounts:
    return by_corpus(project, [corpus.pk])[corpus.pk]


def summed(counts: Collection[DocumentCounts]) -> DocumentCounts:
    return DocumentCounts(
        total=sum(each.total for each in counts),
        uncoded=sum(each.uncoded for each in counts),
        failed=sum(each.failed for each in counts),
        without_records=sum(each.without_records for each in counts),
    )


def by_corpus(project: Project, corpus_ids: Iterable[int]) -> dict[int, DocumentCounts]:
    ids = list(corpus_ids)
    sizes = DocumentTally.objects.filter(corpus__in=ids).values_list("corpus").annotate(counted())
    totals = dict.fromkeys(ids, 0) | dict(sizes)
    gaps = {pk: Counter(uncoded=size) for pk, size in totals.items()}
    active = Q(run__project=project, run__active=True)
    work = WorkTally.objects.filter(active, run__corpus__in=ids).values_list("run__corpus")
    tallied = work.annotate(coded=counted(_CODED), failed=counted(_FAILED), empty=counted(_WITHOUT_RECORDS))
    for pk, coded, failed, empty in tallied:
        gaps[pk].update(uncoded=-coded - failed, failed=failed, without_records=empty)

    # Being complete is slow to check, so it is asked only of the documents in a gap.
    own_work = Work.objects.filter(active, document=OuterRef("pk"))
    for name, is_in_gap in (
        ("uncoded", ~Exists(own_work.filter(_CODED | _FAILED))),
        ("failed", Exists(own_work.filter(_FAILED))),
        ("without_records", Exists(own_work.filter(_WITHOUT_RECORDS))),
    ):
        if affected := [pk for pk in ids if gaps[pk][name]]:
            complete = Document.objects.filter(is_in_gap, is_complete(project), corpus__in=affected)
            for pk, documents in complete.values_list("corpus").annotate(Count("pk")):
                gaps[pk][name] -= documents
    return {
        pk: DocumentCounts(totals[pk], counts["uncoded"], counts["failed"], counts["without_records"])
        for pk, counts in gaps.items()
    }


def is_unfinished(project: Project) -> Q:
    """For documents: those that `DocumentCounts.unfinished` counts."""
    coded = Work.objects.filter(_CODED, run__project=project, run__active=True, document=OuterRef("pk"))
    return ~Q(Exists(coded)) & ~is_complete(project)


def has_coded(run: Run) -> bool:
    return total(run.work_tallies.filter(_CODED)) > 0
