"""The learner's versions: training, choosing one, and what each did for the queue."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from reviewapp.learning.models import Schedule
from reviewapp.projects import refusals
from reviewapp.projects.access import Can, member
from reviewapp.runs.models import Handover
from reviewapp.training import charts, versions
from reviewapp.training.forms import ScheduleForm

_REREADS = 10


@require_GET
def learners(request: HttpRequest, project_id: int) -> HttpResponse:
    membership = member(request, project_id, Can.EXPORT)
    project = membership.project
    every = list(project.learners.defer("texts").order_by("-number"))
    handovers = Handover.objects.filter(run__project=project).select_related("run__corpus", "replaces")
    rereads = list(handovers.order_by("-pk")[:_REREADS])
    training = next((each for each in every if not each.ended), None)
    plan = Schedule.objects.filter(project=project).first()
    context = {
        "project": project,
        "leads": Can.MANAGE.allows(membership.role),
        "versions": [each for each in every if each.ended],
        "in_use": next((each for each in every if each.in_use), None),
        "training": training,
        "busy": training or any(each.under_way for each in rereads),
        "chart": charts.learning_curve(every),
        "new_decisions": versions.new_decisions(project),
        "rereads": rereads,
        "form": ScheduleForm(initial={"every": plan.every} if plan else None),
    }
    return render(request, "learning/learners.html", context)


@require_POST
def train(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    with refusals.on_next_page(request):
        versions.request_training(
            user=lead.user, project=lead.project, on_everything="on_everything" in request.POST
        )
    return redirect("learning:learners", project_id)


@require_POST
def use(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    with refusals.on_next_page(request):
        versions.use(user=lead.user, project=lead.project, number=number)
        messages.success(request, f"Learner {number} is in use." if number else "No learner is in use now.")
    return redirect("learning:learners", project_id)


@require_POST
def schedule(request: HttpRequest, project_id: int) -> HttpResponse:
    lead, form = member(request, project_id, Can.MANAGE), ScheduleForm(request.POST)
    if form.is_valid():
        versions.set_schedule(user=lead.user, project=lead.project, every=form.cleaned_data["every"])
        messages.success(request, "The schedule is saved.")
    else:
        messages.error(request, f"The schedule was not saved. {form.errors['every'][0]}")
    return redirect("learning:learners", project_id)
