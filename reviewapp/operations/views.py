"""The administrator's pages."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviewapp.accounts.models import ServerEvent, User
from reviewapp.operations import people, server_status
from reviewapp.projects import refusals
from reviewapp.projects.forms import query_of
from reviewapp.projects.models import Project
from reviewapp.runs import model_server
from reviewapp.stack import addresses

_NEW_LINK = "password link"


def status(request: HttpRequest) -> HttpResponse:
    _administrator(request)
    faults, calls = server_status.faults(), server_status.recent_calls()
    further = [addresses.without_password(each.url) for each in settings.MODEL_SERVERS]
    waiting = "Runs wait, unless another has their models." if further else "Runs with a model wait for it."
    services = [
        ("Redis", settings.CELERY_BROKER_URL, faults["redis"], "Jobs wait, and none is lost."),
        ("Model server", settings.OLLAMA_HOST, faults["ollama"], waiting),
        *(("Model server", url, faults[url], waiting) for url in further),
        (
            "Encoder",
            settings.ENCODER_URL,
            faults["encoder"],
            "Search finds names and codes, but not meanings.",
        ),
    ]
    models = None if all(faults[name] for name in ("ollama", *further)) else model_server.models_if_up()
    context = {
        "services": [(name, at and addresses.without_password(at), *rest) for name, at, *rest in services],
        "database": "{HOST}:{PORT}/{NAME}".format_map(settings.DATABASES["default"]),
        "queues": server_status.queues(broker_answers=not faults["redis"]),
        "models": None if models is None else [(each, calls.get(each.name)) for each in models],
        "recent": server_status.RECENT_CALLS,
    }
    return render(request, "operations/status.html", context)


@never_cache
def person_list(request: HttpRequest) -> HttpResponse:
    _administrator(request)
    query = query_of(request)
    found = User.objects.filter(Q(username__icontains=query) | Q(email__icontains=query))
    rows = found.annotate(
        projects_in=Count("memberships", filter=Q(memberships__project__first_type=None))
    ).order_by("-is_active", "username")
    context = {
        "page": Paginator(rows, 50).get_page(request.GET.get("page")),
        "query": query,
        "leaderless": people.leaderless(),
        "link": request.session.pop(_NEW_LINK, None),
    }
    return render(request, "operations/people.html", context)


@require_POST
def change_person(request: HttpRequest, user_id: int) -> HttpResponse:
    user, person = _administrator(request), get_object_or_404(User, pk=user_id)
    with refusals.on_next_page(request):
        match change := request.POST.get("change"):
            case "on" | "off":
                people.set_active(user=user, person=person, active=change == "on")
                messages.success(request, f"The account {person} is switched {change}.")
            case "promote" | "demote":
                people.set_administrator(user=user, person=person, administers=change == "promote")
                role = "an administrator" if change == "promote" else "an ordinary user"
                messages.success(request, f"{person} is now {role}.")
            case "link":
                address = request.build_absolute_uri(people.reset_link(user=user, person=person))
                request.session[_NEW_LINK] = {"person": str(person), "address": address}
            case _:
                return HttpResponseBadRequest()
    return redirect("operations:people")


@require_POST
def take_over(request: HttpRequest, leaderless_id: int) -> HttpResponse:
    user = _administrator(request)
    with refusals.on_next_page(request):
        people.take_over(user=user, project=get_object_or_404(Project, pk=leaderless_id))
        return redirect("projects:members", leaderless_id)
    return redirect("operations:people")


def activity(request: HttpRequest) -> HttpResponse:
    _administrator(request)
    page = Paginator(ServerEvent.objects.select_related("actor").order_by("-pk"), 50)
    return render(request, "operations/activity.html", {"page": page.get_page(request.GET.get("page"))})


def _administrator(request: HttpRequest) -> User:
    user = cast(User, request.user)
    people.require_administrator(user)
    return user
