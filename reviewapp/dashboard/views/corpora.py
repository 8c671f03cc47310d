from django.core.paginator import Paginator
from django.db.models import Func, IntegerField, Q
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from reviewapp.corpora.counts import counted_corpora
from reviewapp.projects import metadata
from reviewapp.projects.access import Can, member
from reviewapp.projects.forms import query_of
from reviewapp.projects.marking import marked_text
from reviewapp.projects.models import Document
from reviewapp.review import document_counts
from reviewapp.tallies import counted
from reviewapp.vocabularies import browsing
from reviewapp.vocabularies.models import Vocabulary

_SHOWN_CHARACTERS = 20_000

# These pages show gold, so they are closed to annotators, whose decisions are measured against it.


def corpus_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = member(request, project_id, Can.EXPORT).project
    corpora = list(counted_corpora(project))
    coding = document_counts.by_corpus(project, (corpus.pk for corpus in corpora))
    context = {
        "project": project,
        "corpora": [(corpus, coding[corpus.pk]) for corpus in corpora],
        "uploads": project.corpus_uploads.order_by("-pk")[:5],
    }
    return render(request, "projects/corpora/list.html", context)


def corpus_page(request: HttpRequest, project_id: int, corpus_id: int) -> HttpResponse:
    project = member(request, project_id, Can.EXPORT).project
    corpus = get_object_or_404(project.corpora, pk=corpus_id)
    query = query_of(request)
    found = Q(key__icontains=query) | Q(text__icontains=query) if query else Q()
    if pair := metadata.wanted(query):
        found |= metadata.has(pair)
    documents = corpus.documents.filter(found)
    ids = documents.order_by("pk").values_list("pk", flat=True)
    counts = corpus.document_tallies.aggregate(documents=counted(), gold=counted(Q(with_gold=True)))
    paginator = Paginator(ids, 25)
    if not query:
        paginator.count = counts["documents"]
    page = paginator.get_page(request.GET.get("page"))
    rows = corpus.documents.filter(pk__in=list(page)).order_by("pk")
    gold_count = Func("gold", function="jsonb_array_length", output_field=IntegerField())
    context = {
        "project": project,
        "corpus": corpus,
        "query": query,
        "page": page,
        "documents": rows.values("pk", "key", opening=Left("text", 200), gold_count=gold_count),
        "counts": counts,
        "coding": document_counts.of_corpus(project, corpus),
        "run": project.runs.filter(corpus=corpus, active=True).first(),
    }
    return render(request, "projects/corpora/corpus.html", context)


def document_page(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = member(request, project_id, Can.EXPORT).project
    document = get_object_or_404(
        Document.objects.select_related("corpus"), corpus__project=project.home_id, pk=document_id
    )
    marked = marked_text(document.text[:_SHOWN_CHARACTERS], document.gold or ())
    vocabulary = Vocabulary.current_in(project)
    codes = {code for mention in marked.mentions for code in mention.codes}
    names = browsing.names_as_spelt(vocabulary, codes) if vocabulary else {}
    context = {
        "project": project,
        "document": document,
        "metadata": list(document.metadata.items()),
        "marked": marked,
        "gold": [
            (mention, [(code, names.get(code)) for code in mention.codes]) for mention in marked.mentions
        ],
        "unshown": max(0, len(document.text) - _SHOWN_CHARACTERS),
    }
    return render(request, "projects/corpora/document.html", context)
