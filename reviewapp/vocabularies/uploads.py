"""Handing a vocabulary's file to a worker."""

from typing import Any

from django.core.files import File
from django.db import transaction

from reviewapp.accounts.models import User
from reviewapp.jobs import dispatch
from reviewapp.projects import stored_files
from reviewapp.projects.access import Can, log, require
from reviewapp.projects.checks import check_fields
from reviewapp.projects.models import Project
from reviewapp.vocabularies.models import VocabularyUpload


def upload_vocabulary(
    *, user: User, project: Project, file: "File[Any]", name: str = "", version: str = "", credit: str = ""
) -> VocabularyUpload:
    """Queue an import. The release becomes the project's current one, and its embedding is queued."""
    require(user, project, Can.MANAGE)
    name = name.strip()
    upload = VocabularyUpload(project=project, uploaded_by=user, name=name, version=version, credit=credit)
    check_fields(upload, "version", *(["name"] if name else []))
    upload.files = stored_files.store([file])
    upload.name = name or stored_files.default_name(upload.files)
    with transaction.atomic():
        upload.save()
        log(user, project, f"uploaded the vocabulary {upload}")
        dispatch.enqueue(upload)
    return upload
