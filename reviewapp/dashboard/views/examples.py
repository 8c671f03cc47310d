import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reviewapp.projects import examples, refusals
from reviewapp.projects.access import Can, member
from reviewapp.projects.forms import ExampleForm
from reviewapp.projects.marking import marked_text


def example_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = member(request, project_id, Can.MANAGE).project
    marked = [(example, marked_text(example.text, example.mentions)) for example in project.examples.all()]
    context = {"project": project, "examples": marked, "most": examples.MOST_EXAMPLES}
    return render(request, "projects/settings/examples.html", context)


def edit(request: HttpRequest, project_id: int, example_id: int | None = None) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    project = lead.project
    example = None if example_id is None else get_object_or_404(project.examples, pk=example_id)
    stored = {"text": example.text, "mentions": json.dumps(example.mentions)} if example else {}
    form = ExampleForm(request.POST or None, stored)
    if form.is_valid():
        with refusals.on_form(form):
            form.refuse_if_changed(stored)
            text, mentions = form.cleaned_data["text"], form.cleaned_data["mentions"]
            examples.save_example(
                user=lead.user, project=project, example=example, text=text, mentions=mentions
            )
            messages.success(request, "Saved. The next run will show this example to the reader.")
            return redirect("projects:examples", project_id)
    context = {"project": project, "form": form, "example": example, "most": examples.MOST_CHARACTERS}
    return render(request, "projects/settings/example.html", context)


@require_POST
def remove(request: HttpRequest, project_id: int, example_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    examples.remove_example(user=lead.user, example=get_object_or_404(lead.project.examples, pk=example_id))
    messages.success(request, "The example is removed.")
    return redirect("projects:examples", project_id)
