"""Corpora and their documents."""

from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models.functions import MD5, Upper
from django.urls import reverse
from django.utils import timezone

from reviewapp.projects.models.projects import Project
from reviewapp.tallies import Tallied, Tally

_METADATA_NAMES = "jsonb_path_query_array(metadata, '$.keyvalue().key')"


class Corpus(models.Model):
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="own_corpora", related_query_name="corpora"
    )
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("projects:corpus", args=[self.project_id, self.pk])


class Document(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents", db_index=False)
    key = models.TextField()
    """The id that the document has in its file."""
    text = models.TextField()
    """Never changes: every offset in the database points into it."""
    metadata = models.JSONField(default=dict)
    gold = models.JSONField(null=True, blank=True)
    """`[{"spans", "codes", "denied", "label", "attributes"}, ...]`, or null where the file gave no gold."""
    given = models.JSONField(null=True, blank=True)
    """By the id of an entity type: each mention's segments, for a run that is given its mentions."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["corpus", "key"], name="one_document_a_key"),
            Tallied(
                name="projects_documenttally", by={"corpus_id": "corpus_id", "with_gold": "gold IS NOT NULL"}
            ),
            Tallied(name="projects_metadatatally", by={"corpus_id": "corpus_id", "names": _METADATA_NAMES}),
        ]
        indexes = [
            # Serves a corpus's pages, and counts without reading any text.
            models.Index(fields=["corpus", "id"], name="document_by_corpus"),
            # Serves the copies of a text.
            models.Index(MD5("text"), name="document_by_digest"),
            # Serves `icontains`.
            GinIndex(
                OpClass(Upper("text"), name="gin_trgm_ops"),
                OpClass(Upper("key"), name="gin_trgm_ops"),
                name="document_by_trigram",
            ),
        ]

    def __str__(self) -> str:
        return self.key


class DocumentTally(Tally):
    corpus = models.ForeignKey(
        Corpus, models.DO_NOTHING, related_name="document_tallies", db_constraint=False
    )
    with_gold = models.BooleanField()


class MetadataTally(Tally):
    """Documents, by the list of names in their metadata."""

    corpus = models.ForeignKey(Corpus, models.DO_NOTHING, related_name="+", db_constraint=False)
    names = models.JSONField()
