"""Running gatecheck on a stored corpus."""

from django.db import transaction
from django.utils import timezone

from pipeline import documents, vocabulary
from pipeline.measure.gatecheck import MOST_DOCUMENTS, GatecheckResult, gatecheck
from pipeline.measure.splits import Split
from reviewapp.coding.freezing import local_synonyms
from reviewapp.errors import UserError
from reviewapp.projects.models import Corpus, Project
from reviewapp.reports import freshness
from reviewapp.reports.models import GATE, Gatecheck
from reviewapp.reports.truth import gold_labels, gold_of
from reviewapp.runs.models import Splitting
from reviewapp.vocabularies import loading
from reviewapp.vocabularies.branches import require_branches
from reviewapp.vocabularies.models import Vocabulary


def gate_corpus(job: Gatecheck) -> None:
    stamp, project = freshness.current_stamp(job), job.project
    if (release := Vocabulary.current_in(project)) is None:
        raise UserError("The project has no vocabulary yet. Upload one first.")
    require_branches(release, project.branches)
    concepts = loading.vocabulary(release, tuple(project.branches), local_synonyms(project), project.language)
    found = gate(project, job.corpus, concepts)
    with transaction.atomic():
        job.finish(result=GATE.dump_python(found, mode="json"), stamp=stamp, measured_at=timezone.now())


def gate(project: Project, corpus: Corpus, concepts: vocabulary.Vocabulary) -> GatecheckResult:
    """The held-out split stays out of it: its conventions would reach the prompts as guidelines."""
    rows = corpus.documents.order_by("pk")
    if splitting := Splitting.objects.filter(corpus=corpus).first():
        rows = rows.exclude(pk__in=splitting.documents(Split.HELD_OUT).values("pk"))
    if (with_gold := rows.filter(gold__isnull=False)).exists():
        rows = with_gold
    sample = rows[:MOST_DOCUMENTS].iterator(chunk_size=100)
    labels = gold_labels(project, corpus)
    return gatecheck(
        (documents.Document(row.key, row.text, gold_of(row, labels)) for row in sample), concepts
    )
