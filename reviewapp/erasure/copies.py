"""Where else the text of a document or corpus is. The page says it beforehand, and the job afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, Min, QuerySet
from django.db.models.functions import MD5
from django.template.defaultfilters import pluralize
from django.urls import reverse

from reviewapp.accounts.models import User
from reviewapp.erasure.services import Target, documents_of, project_of
from reviewapp.exports.models import Export
from reviewapp.projects.models import Corpus, Document, Project, WorkedExample
from reviewapp.review.models import Decision
from reviewapp.runs.models import Run


@dataclass(frozen=True, slots=True)
class Duplicates:
    """The documents of one corpus that have the same text as what is deleted. They stay."""

    corpus: Corpus
    count: int
    first_id: int
    in_another_project: bool

    def __str__(self) -> str:
        where = f" of the project “{self.corpus.project}”" if self.in_another_project else ""
        return (
            f"The corpus “{self.corpus}”{where} still has the same text, "
            f"in {self.count:,} other document{pluralize(self.count)}."
        )

    def get_absolute_url(self) -> str:
        return reverse("projects:document", args=[self.corpus.project_id, self.first_id])


def duplicates(user: User, target: Target) -> list[Duplicates]:
    """In the projects of which the person is a member."""
    documents = documents_of(target)
    elsewhere = Corpus.objects.filter(project__memberships__user=user)
    if not isinstance(target, Document):
        elsewhere = elsewhere.exclude(**{"pk" if isinstance(target, Corpus) else "project": target.pk})
    same = Document.objects.alias(digest=MD5("text")).filter(
        corpus__in=list(elsewhere), digest__in=documents.values_list(MD5("text"))
    )
    same = same.exclude(pk=target.pk) if isinstance(target, Document) else same
    rows = list(same.values_list("corpus").annotate(Count("pk"), Min("pk")).order_by("corpus"))
    corpora = Corpus.objects.select_related("project").in_bulk([corpus for corpus, _, _ in rows])
    project = project_of(target)
    return [
        Duplicates(corpora[pk], count, first, corpora[pk].project != project) for pk, count, first in rows
    ]


def exports_with_text(target: Document | Corpus, *, lock: bool = False) -> list[Export]:
    """Those that may hold the target's text, or may come to. With `lock`, none can finish meanwhile."""
    project, documents = project_of(target), documents_of(target)
    own = target.corpus if isinstance(target, Document) else target
    # A manifest lists the worked examples of its runs.
    prompted = {run.corpus for run, _ in runs_with_examples_from(project, documents)}
    decisions = Decision.objects.filter(document__in=documents)

    def may_quote(export: Export) -> bool:
        if any(_covers(export, corpus) for corpus in prompted):
            return True
        if export.ready and export.options.decisions_only:
            return _covers(export, own) and decisions.filter(pk__lte=export.last_decision).exists()
        return _covers(export, own)

    exports = project.exports.exclude(state=Export.State.FAILED).order_by("pk")
    exports = exports.select_for_update() if lock else exports
    return [each for each in exports if each.may_hold_text and may_quote(each)]


def _covers(export: Export, corpus: Corpus) -> bool:
    asked, taken = export.options.corpora, export.taken_at
    return (not asked or corpus.pk in asked) and (not taken or corpus.created_at <= taken)


def runs_with_examples_from(
    project: Project, documents: QuerySet[Document]
) -> Iterator[tuple[Run, set[str]]]:
    runs = list(Run.objects.filter(project__in=project.types).order_by("pk"))
    cut = cut_from(project, documents, {each.text for run in runs for each in run.config.examples})
    for run in runs:
        if texts := cut & {each.text for each in run.config.examples}:
            yield run, texts


def cut_from(project: Project, documents: QuerySet[Document], examples: set[str]) -> set[str]:
    """The worked examples' texts that are in these documents. Those that the lead wrote do not count."""
    drawn = examples - set(
        WorkedExample.objects.filter(project__in=project.types).values_list("text", flat=True)
    )
    return {text for text in drawn if documents.filter(text__contains=text).exists()}
