"""The project's own names for concepts."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewapp.projects import refusals
from reviewapp.projects.access import Can, member
from reviewapp.reports import services
from reviewapp.reports.forms import SynonymSearchForm
from reviewapp.review.lines import of_hits, told_apart
from reviewapp.vocabularies import search
from reviewapp.vocabularies.models import Vocabulary
from reviewapp.vocabularies.names import names_of

_CHOICES = 8


def synonyms(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    project, vocabulary = lead.project, Vocabulary.current_in(lead.project)
    if request.method == "POST":
        with refusals.on_next_page(request):
            words, code = request.POST.get("words", ""), request.POST.get("code", "")
            services.add_synonym(user=lead.user, project=project, words=words, code=code)
            messages.success(request, "Added. The next run will know these words.")
            return redirect("reports:synonyms", project_id)
        return redirect(request.get_full_path())
    form, hits = SynonymSearchForm(request.GET if "words" in request.GET else None), None
    if vocabulary and form.is_valid():
        query = form.cleaned_data["concept"] or form.cleaned_data["words"]
        hits = told_apart(
            of_hits(search.search(vocabulary, query, project.branches).hits[:_CHOICES]), vocabulary.pk
        )
    page = Paginator(project.synonyms.order_by("-pk"), 50).get_page(request.GET.get("page"))
    names = names_of(vocabulary, (each.code for each in page))
    context = {"project": project, "form": form, "hits": hits, "page": page, "names": names}
    return render(request, "reports/synonyms.html", context)


@require_POST
def remove(request: HttpRequest, project_id: int, synonym_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    services.remove_synonym(user=lead.user, synonym=get_object_or_404(lead.project.synonyms, pk=synonym_id))
    messages.success(request, "Removed. Runs that started with it keep it.")
    return redirect("reports:synonyms", project_id)
