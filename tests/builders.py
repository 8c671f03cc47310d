"""Rows for tests that do not need the pipeline to make them."""

from django.apps import apps

from pipeline.config import Config
from pipeline.records import Answer, AnswerKind, AnswerSource, Mention, MenuLine, Record
from pipeline.text.spans import quote_of
from pipeline.verdicts import Check, CheckOutcome
from reviewapp import job_kinds
from reviewapp.jobs.models import Job
from reviewapp.runs import record_storage
from reviewapp.runs.models import CONFIG, Run
from reviewapp.vocabularies.models import Concept, VectorSet, Vocabulary
from reviewapp.vocabularies.search_terms import index_terms
from tests.fakes import SYMPTOMS, LetterEncoder


def queued_jobs():
    kinds = [model for model in apps.get_models() if issubclass(model, Job)]
    return [job for kind in kinds for job in kind.objects.filter(state=Job.State.QUEUED).order_by("pk")]


def vocabulary(project, concepts=SYMPTOMS):
    row = Vocabulary.objects.create(
        project=project,
        name="Symptoms",
        version="1",
        encoder=LetterEncoder.name,
        current=True,
        concept_count=len(concepts),
        name_count=sum(len(concept.names) for concept in concepts),
    )
    Concept.objects.bulk_create(Concept.of(row, concept) for concept in concepts)
    index_terms(row)
    job_kinds.perform(VectorSet, VectorSet.objects.create(vocabulary=row, encoder=row.encoder).pk)
    return row


def document(corpus, text, key=None):
    return corpus.documents.create(key=key or f"post-{corpus.documents.count() + 1}", text=text)


def record(text, *segments, code="S:1", menu=SYMPTOMS[1:6], readers=("model",), **verdicts):
    """A pipeline record that the default rule holds, unless `check` says otherwise."""
    return Record(
        Mention(tuple(segments), quote_of(text, segments), frozenset(readers)),
        tuple(MenuLine(each.code, each.name, each.name, 0.9 - n / 100) for n, each in enumerate(menu)),
        Answer(AnswerKind.CONCEPT, AnswerSource.MODEL, code),
        **{"check": Check(CheckOutcome.BAND)} | verdicts,
    )


def run(corpus, lead, records_by_document=None, config=None):
    """A finished, active run with the given pipeline records for each document."""
    project, current = corpus.project, Vocabulary.current_in(corpus.project)
    corpus.runs.update(active=False)
    row = Run.objects.create(
        project=project,
        number=project.runs.count() + 1,
        corpus=corpus,
        state=Run.State.FINISHED,
        vocabulary=current,
        vectors=current.vectors,
        configuration=CONFIG.dump_python(config or Config(project.entity), mode="json"),
        started_by=lead,
    )
    for each, records in (records_by_document or {}).items():
        row.work.create(document=each, state=Job.State.DONE, stored=True)
        record_storage.save(row, each, records)
    return row
