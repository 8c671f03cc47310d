"""After a move to another release: the lead's list of retired codes, and the decisions that have each."""

from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_GET

from pipeline.formats.source import storable
from reviewapp.errors import UserError
from reviewapp.projects import refusals
from reviewapp.projects.access import Can, member
from reviewapp.projects.models import Membership
from reviewapp.review import passages, retired
from reviewapp.review.models import DecidedMention
from reviewapp.vocabularies import succession
from reviewapp.vocabularies.branches import lost_branches
from reviewapp.vocabularies.models import Vocabulary

ROWS = 50


class RecodeForm(forms.Form):
    successor = forms.CharField(max_length=200)
    token = forms.UUIDField()


@require_GET
def notice(request: HttpRequest, project_id: int) -> HttpResponse:
    """Fetched by the vocabulary's pages once they are shown, since it reads every decision."""
    lead = member(request, project_id, Can.MANAGE)
    context = {"project": lead.project, "count": len(retired.uses(lead).codes)}
    return render(request, "review/retired/notice.html", context)


@require_GET
def codes(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    uses, vocabulary = retired.uses(lead), Vocabulary.current_in(lead.project)
    page = Paginator(uses.codes, ROWS).get_page(request.GET.get("page"))
    shipped, held = uses.shipped, uses.held
    context = {
        "project": lead.project,
        "vocabulary": vocabulary,
        "lost_branches": lost_branches(vocabulary, lead.project.branches) if vocabulary else [],
        "runs": [
            (each.run, each.shipped.total(), each.held.total(), each.run.successors.last())
            for each in uses.runs
        ],
        "page": page,
        "rows": [
            (fate, uses.decided[fate.code], shipped[fate.code], held[fate.code])
            for fate in succession.fates(lead.project, list(page))
        ],
    }
    return render(request, "review/retired/codes.html", context)


def decisions(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    code, vocabulary = storable(request.GET.get("code", "")), Vocabulary.current_in(lead.project)
    rows = retired.mentions(lead, succession.unusable(lead.project, [code]))
    if request.method == "POST":
        with refusals.on_next_page(request):
            _recode(request, lead, code)
        return redirect(
            f"{reverse('vocabularies:retired_code', args=[project_id])}?{urlencode({'code': code})}"
        )
    page = Paginator(rows.values_list("pk", flat=True), ROWS).get_page(request.GET.get("page"))
    if not page:
        return redirect("vocabularies:retired", project_id)
    context = {
        "project": lead.project,
        "vocabulary": vocabulary,
        "fate": succession.fates(lead.project, [code])[0],
        "page": page,
        "lines": _lines(DecidedMention.objects.filter(pk__in=list(page))),
        "token": uuid4(),
    }
    return render(request, "review/retired/decisions.html", context)


def _recode(request: HttpRequest, lead: Membership, code: str) -> None:
    form = RecodeForm(request.POST)
    chosen = {int(pk) for pk in request.POST.getlist("mention") if pk.isdecimal() and len(pk) < 19}
    if not (form.is_valid() and chosen):
        raise UserError("Tick at least one mention, then choose its new concept.")
    changed = len(retired.recode(lead=lead, code=code, chosen=chosen, **form.cleaned_data))
    if changed:
        done = f"Changed {changed} mention{pluralize(changed)} to {form.cleaned_data['successor']}."
        messages.success(request, f"{done} You can undo this from your history.")
    if left := max(0, len(chosen) - changed):
        messages.warning(
            request, f"{left} of the ticked mentions had changed meanwhile, and stayed as they were."
        )


def _lines(rows: QuerySet[DecidedMention]) -> list[dict[str, Any]]:
    return [
        {"mention": row, "snippet": snippet, "place": ",".join(f"{a}-{b}" for a, b in row.segments)}
        for row, snippet in passages.decided_with_snippets(rows.select_related("decision__user"))
    ]
