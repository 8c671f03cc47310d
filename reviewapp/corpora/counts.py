from django.db.models import OuterRef, QuerySet, Subquery, Sum

from reviewapp.projects.models import Corpus, Project


def counted_corpora(project: Project) -> QuerySet[Corpus]:
    active = project.runs.filter(corpus=OuterRef("pk"), active=True)
    return project.corpora.annotate(
        document_count=Sum("document_tallies__rows", default=0), run_number=Subquery(active.values("number"))
    ).order_by("-pk")
