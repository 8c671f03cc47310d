from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from pipeline.llm.chat import ServerUnavailable
from reviewapp.dashboard.branch_suggestions import suggest_branches
from reviewapp.projects import model_choices, refusals, services
from reviewapp.projects.access import Can, lock_project, member
from reviewapp.projects.forms import ModelsForm, TaskForm, query_of
from reviewapp.runs import model_server
from reviewapp.vocabularies import browsing
from reviewapp.vocabularies.branches import named_branches, set_branches
from reviewapp.vocabularies.forms import BranchForm
from reviewapp.vocabularies.models import Vocabulary


def task(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    project = lead.project
    form = TaskForm(request.POST or None, TaskForm.stored_in(project))
    if form.is_valid():
        with refusals.on_form(form), transaction.atomic():
            merged = form.merged(form.stored_in(lock_project(project_id)))
            services.describe_task(user=lead.user, project=project, **merged)
            messages.success(request, "Saved. The next run will use it.")
            return redirect("projects:settings", project_id)
    return render(request, "projects/settings/task.html", {"project": project, "form": form})


def models(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    project = lead.project
    try:
        available = model_server.available_models()
    except ServerUnavailable:
        available = None
    form = ModelsForm(request.POST or None, project, available)
    if form.is_valid():
        with refusals.on_form(form), transaction.atomic():
            merged = form.merged(form.stored_in(lock_project(project_id)))
            services.choose_models(user=lead.user, project=project, **merged)
            messages.success(request, "Saved. The next run will use these models.")
            return redirect("projects:models", project_id)
    context = {
        "project": project,
        "form": form,
        "server_away": available is None,
        "cautions": model_choices.cautions(project, available),
    }
    return render(request, "projects/settings/models.html", context)


def branches(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    project = lead.project
    form = BranchForm(request.POST or None)
    if form.is_valid():
        with refusals.on_next_page(request), transaction.atomic():
            project = lock_project(project_id)
            set_branches(user=lead.user, project=project, codes=form.applied_to(project.branches))
        return redirect("projects:branches", project_id)
    vocabulary, query = Vocabulary.current_in(project), query_of(request)
    allowed = list(named_branches(project).items())
    context: dict[str, object] = {
        "project": project,
        "vocabulary": vocabulary,
        "query": query,
        "allowed": allowed,
    }
    if vocabulary:
        context["offered"] = browsing.matching(vocabulary, query) if query else browsing.broadest(vocabulary)
        context["suggested"] = None if query else suggest_branches(project, vocabulary)
    return render(request, "projects/settings/branches.html", context)


def activity(request: HttpRequest, project_id: int) -> HttpResponse:
    project = member(request, project_id, Can.MANAGE).project
    page = Paginator(project.home.events.select_related("actor").order_by("-pk"), 50).get_page(
        request.GET.get("page")
    )
    return render(request, "projects/settings/activity.html", {"project": project, "page": page})
