"""The desk, its queues, and a person's history."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from reviewapp.desk import history
from reviewapp.desk.forms import QueueForm
from reviewapp.projects import refusals
from reviewapp.projects.access import Can, member
from reviewapp.projects.models import Document
from reviewapp.review import passages, queue_counts, queues, team, undoing
from reviewapp.review.models import Pending
from reviewapp.review.queues import Order, Show
from reviewapp.runs.models import Record
from reviewapp.vocabularies.models import Vocabulary
from reviewapp.vocabularies.names import names_of

ROWS = 50


@require_GET
@never_cache
def desk(request: HttpRequest, project_id: int) -> HttpResponse:
    form = QueueForm(member(request, project_id, Can.REVIEW), request.GET)
    context = {"queue": form.queue(), "filters": form.chosen(), "csrf_cookie": settings.CSRF_COOKIE_NAME}
    return render(request, "review/desk.html", context)


@require_GET
@never_cache
def document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    project = member(request, project_id, Can.REVIEW).project
    found = get_object_or_404(Document.objects.only("key"), pk=document_id, corpus__project=project.home_id)
    return render(request, "review/desk.html", {"document": found, "csrf_cookie": settings.CSRF_COOKIE_NAME})


@require_GET
def records(request: HttpRequest, project_id: int) -> HttpResponse:
    membership = member(request, project_id, Can.REVIEW)
    form = QueueForm(membership, request.GET)
    queue = form.queue()
    paginator = Paginator(queues.records(membership, queue).values_list("pk", flat=True), ROWS)
    paginator.count = queue_counts.count(membership, queue)
    page = paginator.get_page(request.GET.get("page"))
    if queue.order == Order.REPEATED:
        ids = queue_counts.ids_by_repeats(membership, queue, (page.number - 1) * ROWS, page.number * ROWS)
    else:
        ids = list(page)
    listed = sorted(
        passages.with_snippets(Record.objects.filter(pk__in=ids)), key=lambda each: ids.index(each[0].pk)
    )
    names = names_of(Vocabulary.current_in(membership.project), (row.code for row, _ in listed))
    waiting = {needs.value: queues.pending(membership, needs).count() for needs in Pending.Needs}
    context = {
        "form": form,
        "queue": queue,
        "page": page,
        "rows": [(row, snippet, names.get(row.code, row.code)) for row, snippet in listed],
        "shows": [
            (show, waiting.get(show))
            for show in Show
            if Can.MANAGE.allows(membership.role) or not show.lead_only
        ],
    }
    return render(request, "review/records.html", context)


@require_GET
@never_cache
def own_history(request: HttpRequest, project_id: int) -> HttpResponse:
    membership = member(request, project_id, Can.REVIEW)
    actions = undoing.own_actions(membership.user, membership.project).select_related("document")
    actions = actions.defer("shown", "document__text", "document__gold").prefetch_related("mentions")
    page = Paginator(actions, ROWS).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "entries": history.entries(membership.project, list(page)),
        "efforts": team.efforts(membership.project, membership.user_id),
    }
    return render(request, "review/history.html", context)


@require_POST
def undo_action(request: HttpRequest, project_id: int, token: UUID) -> HttpResponse:
    membership = member(request, project_id, Can.REVIEW)
    with refusals.on_next_page(request):
        rows = undoing.undo(user=membership.user, project=membership.project, of=token)
        undone = history.undone(rows)
        if undone.warning:
            messages.warning(request, f"{undone.message}. {undone.warning}")
        else:
            messages.success(request, undone.message)
    return redirect("review:history", project_id)
