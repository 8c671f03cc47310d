"""The list of documents, and the lead's page on the team."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from reviewapp.desk.forms import AssignForm, DocumentsForm, ShareForm
from reviewapp.desk.views.pages import ROWS
from reviewapp.projects.access import Can, member
from reviewapp.projects.models import Document
from reviewapp.review import assignments, progress, team
from reviewapp.review.models import Pending


@require_GET
def documents(request: HttpRequest, project_id: int) -> HttpResponse:
    membership = member(request, project_id, Can.REVIEW)
    form = DocumentsForm(membership, request.GET)
    paginator = Paginator(form.documents().values_list("pk", flat=True), ROWS)
    paginator.count = form.count()
    page = paginator.get_page(request.GET.get("page"))
    ids = list(page)
    by_document = progress.by_document(membership, ids)
    rows = Document.objects.filter(pk__in=ids).order_by("pk")
    listed = rows.values(
        "pk",
        "key",
        opening=Left("text", 160),
        assignee=F("assignment__user__username"),
        in_full=F("assignment__in_full"),
        complete=assignments.is_complete(membership.project),
    )
    mine = Q(assignment__user=membership.user) | Q(assignment__user=None)
    context = {
        "form": form,
        "page": page,
        "rows": [{**row, **by_document[row["pk"]]} for row in listed],
        "to_read": assignments.to_read(membership.project).filter(mine).count(),
        "assign": AssignForm(membership.project) if Can.MANAGE.allows(membership.role) else None,
    }
    return render(request, "review/documents.html", context)


@require_POST
def assign(request: HttpRequest, project_id: int) -> HttpResponse:
    membership = member(request, project_id, Can.MANAGE)
    form, chosen = (
        AssignForm(membership.project, request.POST),
        DocumentsForm(membership, request.GET).documents(),
    )
    ticked = [int(each) for each in request.POST.getlist("document") if each.isdecimal() and len(each) < 19]
    if not form.is_valid():
        messages.error(request, "That person does not review in this project.")
    elif not ticked and not form.cleaned_data["every"]:
        messages.error(request, "Tick the documents first.")
    else:
        to, in_full = form.cleaned_data["to"], form.cleaned_data["in_full"]
        chosen = chosen if form.cleaned_data["every"] else chosen.filter(pk__in=ticked)
        count = assignments.assign(
            user=membership.user, project=membership.project, documents=chosen, to=to, in_full=in_full
        )
        said = f"Gave {count:,} document{pluralize(count)} to {to.username if to else 'anybody'}"
        messages.success(
            request, f"{said}, to read in full." if in_full else f"{said}, for the held records."
        )
    return redirect(f"{reverse('review:documents', args=[project_id])}?{request.GET.urlencode()}")


@require_POST
def next_document(request: HttpRequest, project_id: int, after: int = 0) -> HttpResponse:
    membership = member(request, project_id, Can.REVIEW)
    document = assignments.next_to_read(user=membership.user, project=membership.project, after=after)
    if document is None:
        messages.info(request, "There is no other document for you to read.")
        return redirect(membership.project)
    return redirect("review:document", project_id, document.pk)


@require_http_methods(["GET", "POST"])
def team_page(request: HttpRequest, project_id: int) -> HttpResponse:
    membership = member(request, project_id, Can.MANAGE)
    project = membership.project
    form = ShareForm(request.POST or None, initial={"share": assignments.second_share(project)})
    if form.is_valid():
        assignments.set_second_share(user=membership.user, project=project, share=form.cleaned_data["share"])
        messages.success(request, "The share of second reviews is saved.")
        return redirect("review:team", project_id)
    waiting = Pending.objects.filter(project=project).values_list("needs").annotate(Count("pk"))
    context = {
        "form": form,
        "waiting": dict(waiting),
        "agreement": team.agreement(project),
        "efforts": team.efforts(project),
    }
    return render(request, "review/team.html", context)
