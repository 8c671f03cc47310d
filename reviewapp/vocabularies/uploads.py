"""Handing a vocabulary's file to a worker."""

from typing import Any

from django.conf import settings
from django.core.files import File

from pipeline.formats.source import Choices
from reviewapp.accounts.models import User
from reviewapp.projects import previews, stored_files
from reviewapp.projects.access import Can, require
from reviewapp.projects.checks import check_fields
from reviewapp.projects.models import Project
from reviewapp.vocabularies.models import VocabularyUpload


def upload_vocabulary(
    *,
    user: User,
    project: Project,
    file: "File[Any]",
    name: str = "",
    version: str = "",
    credit: str = "",
    choices: Choices | None = None,
    preview: bool = False,
    adapt: bool = True,
) -> VocabularyUpload:
    """Queue an import. The release becomes the project's current one, and its embedding is queued.

    `choices` overrules the guesses about a table. With `preview` the upload waits for `previews.confirm`.
    """
    require(user, project, Can.MANAGE)
    name = name.strip()
    upload = VocabularyUpload(project=project, uploaded_by=user, name=name, version=version, credit=credit)
    upload.adapts = adapt and settings.ADAPT_ENCODER
    upload.choose(choices or Choices())
    check_fields(upload, "sheet", "version", *(["name"] if name else []))
    with stored_files.storing([file]) as upload.files:
        upload.name = name or stored_files.default_name(upload.files)
        previews.submit(upload, f"uploaded the vocabulary {upload}", preview=preview)
    return upload
