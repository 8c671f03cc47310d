from reviewapp.projects.models.corpora import Corpus, Document, DocumentTally, MetadataTally
from reviewapp.projects.models.erasures import Erasure
from reviewapp.projects.models.projects import (
    ATTRIBUTES,
    CUES,
    HOTTEST,
    Colour,
    Event,
    Invitation,
    LastNumber,
    Membership,
    Project,
    Role,
    WorkedExample,
)
from reviewapp.projects.models.uploads import REPORT, CorpusUpload, Upload

__all__ = [
    "ATTRIBUTES",
    "CUES",
    "HOTTEST",
    "REPORT",
    "Colour",
    "Corpus",
    "CorpusUpload",
    "Document",
    "DocumentTally",
    "Erasure",
    "Event",
    "Invitation",
    "LastNumber",
    "Membership",
    "MetadataTally",
    "Project",
    "Role",
    "Upload",
    "WorkedExample",
]
