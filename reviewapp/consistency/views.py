import json
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from pipeline.measure.consistency import tables
from pipeline.measure.consistency.figures import ItemStability
from pipeline.measure.consistency.marking import marked
from reviewapp.consistency import charts, planning, services, sorting, status
from reviewapp.consistency.forms import ExperimentForm
from reviewapp.consistency.models import Batch, Experiment
from reviewapp.projects import model_choices, refusals
from reviewapp.projects.access import Can, member
from reviewapp.projects.models import Membership
from reviewapp.runs import model_server


def experiments(request: HttpRequest, project_id: int) -> HttpResponse:
    project = member(request, project_id, Can.EXPORT).project
    page = Paginator(project.experiments.order_by("-number"), 25).get_page(request.GET.get("page"))
    return render(request, "consistency/list.html", {"project": project, "page": page})


def new(request: HttpRequest, project_id: int) -> HttpResponse:
    """An experiment starts only as it was last estimated. Any change brings a new estimate first."""
    lead = member(request, project_id, Can.MANAGE)
    available = model_server.models_if_up()
    form = ExperimentForm(request.POST or None, lead.project, available or [])
    context = {"project": lead.project, "form": form, "available": available}
    if form.is_valid():
        with refusals.on_form(form):
            plan = planning.plan(user=lead.user, project=lead.project, requested=form.experiment_request())
            if request.POST.get("estimated") == plan.fingerprint:
                return redirect(services.start(user=lead.user, plan=plan))
            changed = "estimated" in request.POST
            context |= {"plan": plan, "estimate": planning.estimate(plan.design), "changed": changed}
    return render(request, "consistency/new.html", context)


def detail(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    membership, experiment = _experiment(request, project_id, number)
    design, results = experiment.design, status.results(experiment)
    mergings = {"raw": "As listed", "by_spelling": "Spelling variants merged"}
    if any(result.concepts is not None for result in results):
        mergings["by_concept"] = "By linked concept"
    merging = asked if (asked := request.GET.get("merge", "")) in mergings else "raw"
    shown = [(result, figures) for result in results if (figures := getattr(result, merging))]
    under_way = experiment.batches.filter(state=Batch.State.RUNNING).first()
    return _page(
        request,
        "detail",
        membership,
        experiment,
        progress=status.progress(experiment),
        under_way=under_way and design.cells[under_way.cell],
        mergings=mergings,
        merging=merging,
        shown=shown,
        series=charts.series_of(design),
        charts=charts.charts(design, shown),
        credulous=sum(result.credulous for result in results),
    )


def cell(request: HttpRequest, project_id: int, number: int, cell: int) -> HttpResponse:
    membership, experiment = _experiment(request, project_id, number)
    results = status.results(experiment)
    if (result := next((each for each in results if each.number == cell), None)) is None:
        raise Http404
    headings, rows = sorting.arranged(result.rows, request.GET.get("sort", ""))
    texts = list(result.evidence)
    text = next((each for each in texts if each.name == request.GET.get("text")), texts[0])
    items = [row.item for row in result.rows if row.text == text]
    return _page(
        request,
        "cell",
        membership,
        experiment,
        result=result,
        results=results,
        headings=headings,
        page=Paginator(rows, 100).get_page(request.GET.get("page")),
        texts=texts,
        text=text,
        decoys=[decoy for of, decoy in result.decoys if of == text],
        stretches=marked(text.text, items),
        standings=[each for each in reversed(ItemStability) if any(item.standing is each for item in items)],
    )


def calls(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    membership, experiment = _experiment(request, project_id, number)
    cells, wanted = experiment.design.cells, request.GET
    rows = status.calls_of(experiment).select_related("batch")
    chosen = {str(n + 1): n for n in range(len(cells))}.get(wanted.get("cell", ""))
    if chosen is not None:
        rows = rows.filter(batch__cell=chosen)
    if "item" in wanted:
        rows = rows.filter(item=wanted["item"].replace("\0", ""))
    if "malformed" in wanted:
        rows = rows.exclude(cause="")
    rows = rows.defer("sent", "received", "batch__evidence", "batch__concepts").order_by("pk")
    page = Paginator(rows, 50).get_page(wanted.get("page"))
    return _page(
        request,
        "calls",
        membership,
        experiment,
        page=page,
        rows=[(call, cells[call.batch.cell]) for call in page],
        cell=None if chosen is None else cells[chosen],
    )


def call(request: HttpRequest, project_id: int, number: int, call_id: int) -> HttpResponse:
    membership, experiment = _experiment(request, project_id, number)
    row = get_object_or_404(status.calls_of(experiment), pk=call_id)
    options = json.dumps({key: value for key, value in row.sent.items() if key != "messages"}, indent=2)
    cell = experiment.design.cells[row.batch.cell]
    return _page(request, "call", membership, experiment, call=row, cell=cell, options=options)


def download(request: HttpRequest, project_id: int, number: int, name: str) -> HttpResponse:
    _, experiment = _experiment(request, project_id, number)
    if name not in tables.FILES:
        raise Http404
    content = tables.FILES[name](experiment.design, status.results(experiment))
    # Without the byte order mark, Excel would not read the file as UTF-8.
    kind, encoding = ("text/csv", "utf-8-sig") if name.endswith(".csv") else ("application/json", "utf-8")
    response = HttpResponse(content.encode(encoding), content_type=f"{kind}; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"experiment-{number}-{name}") or ""
    return response


@require_POST
def change(request: HttpRequest, project_id: int, number: int, service: Callable[..., None]) -> HttpResponse:
    lead, experiment = _experiment(request, project_id, number, Can.MANAGE)
    with refusals.on_next_page(request):
        service(user=lead.user, experiment=experiment)
    return redirect(experiment)


@require_POST
def adopt(request: HttpRequest, project_id: int, number: int, cell: int) -> HttpResponse:
    lead, experiment = _experiment(request, project_id, number, Can.MANAGE)
    with refusals.on_next_page(request):
        adopted = services.adopt(user=lead.user, experiment=experiment, number=cell)
        messages.success(
            request,
            f"The next run will read with {adopted.model.name} at temperature {adopted.temperature:g}.",
        )
        lead.project.refresh_from_db()
        if cautions := model_choices.cautions(lead.project, model_server.models_if_up()):
            messages.warning(request, " ".join([*cautions, "You can change the models in the settings."]))
    return redirect(experiment)


def _experiment(
    request: HttpRequest, project_id: int, number: int, can: Can = Can.EXPORT
) -> tuple[Membership, Experiment]:
    membership = member(request, project_id, can)
    return membership, get_object_or_404(membership.project.experiments, number=number)


def _page(
    request: HttpRequest, name: str, membership: Membership, experiment: Experiment, **context: Any
) -> HttpResponse:
    project = membership.project
    context |= {
        "project": project,
        "leads": Can.MANAGE.allows(membership.role),
        "reader_names": (project.reader_model, model_choices.tagged(project.reader_model)),
        "experiment": experiment,
        "design": experiment.design,
    }
    return render(request, f"consistency/{name}.html", context)
