"""Asking for a document, a corpus or a project to be deleted for good."""

from django.db import transaction
from django.db.models import QuerySet

from reviewapp.accounts.models import User
from reviewapp.certificates.models import Audit
from reviewapp.errors import UserError
from reviewapp.jobs import dispatch
from reviewapp.projects.access import Can, require
from reviewapp.projects.models import Corpus, Document, DocumentTally, Erasure, Project
from reviewapp.tallies import total

Target = Document | Corpus | Project


@transaction.atomic
def request_erasure(*, user: User, target: Target) -> Erasure:
    """Asking twice gives the same job."""
    project = project_of(target)
    require(user, project, Can.MANAGE)
    refuse_during_audit(target)
    erasure, created = Erasure.objects.exclude(state=Erasure.State.FAILED).get_or_create(
        kind=kind_of(target),
        target=target.pk,
        requested_by=user,
        defaults={"in_project": project.pk, "name": name_of(target)},
    )
    if created:
        dispatch.enqueue(erasure)
    return erasure


def refuse_during_audit(target: Target) -> None:
    audits = Audit.objects.filter(state=Audit.State.OPEN)
    if isinstance(target, Document) and (audit := audits.filter(corpus=target.corpus_id).first()):
        raise UserError(f"{audit} is open, and nothing may leave its sample. Close or abandon it first.")


def name_of(target: Target) -> str:
    return target.type_name if isinstance(target, Project) and target.first_type_id else str(target)


def kind_of(target: Target) -> Erasure.Kind:
    if isinstance(target, Project) and target.first_type_id:
        return Erasure.Kind.TYPE
    return Erasure.Kind(type(target).__name__.lower())


def project_of(target: Target) -> Project:
    if isinstance(target, Document):
        return target.corpus.project
    return target.project if isinstance(target, Corpus) else target


def documents_of(target: Target) -> QuerySet[Document]:
    path = {Document: "pk", Corpus: "corpus", Project: "corpus__project"}[type(target)]
    return Document.objects.filter(**{path: target.pk})


def size_of(target: Target) -> int:
    """In documents."""
    if isinstance(target, Document):
        return 1
    return total(
        DocumentTally.objects.filter(
            **{"corpus" if isinstance(target, Corpus) else "corpus__project": target}
        )
    )
