from django.db.models import OuterRef, QuerySet, Subquery, Sum

from reviewapp.projects.models import Corpus, Project
from reviewapp.runs.models import Run


def counted_corpora(project: Project) -> QuerySet[Corpus]:
    active = Run.objects.filter(corpus=OuterRef("pk"), active=True)
    return project.corpora.annotate(
        document_count=Sum("document_tallies__rows", default=0), run_number=Subquery(active.values("number"))
    ).order_by("-pk")
