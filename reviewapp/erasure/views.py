from typing import cast

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from reviewapp.accounts.models import User
from reviewapp.erasure import copies, services
from reviewapp.erasure.services import Target
from reviewapp.projects import refusals
from reviewapp.projects.access import Can, member
from reviewapp.projects.models import Document, Erasure, Project
from reviewapp.review.models import Decision, DecisionTally
from reviewapp.tallies import total


class ConfirmationForm(forms.Form):
    word = forms.RegexField(
        "(?i)^delete$",
        strip=True,
        label="Type “delete” to confirm",
        error_messages={"invalid": "Type the word “delete”."},
        widget=forms.TextInput({"autocomplete": "off"}),
    )


def project(request: HttpRequest, project_id: int) -> HttpResponse:
    return _confirm(request, member(request, project_id, Can.MANAGE).project)


def corpus(request: HttpRequest, project_id: int, corpus_id: int) -> HttpResponse:
    corpora = member(request, project_id, Can.MANAGE).project.corpora
    return _confirm(request, get_object_or_404(corpora, pk=corpus_id))


def document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    within = member(request, project_id, Can.MANAGE).project
    return _confirm(request, get_object_or_404(Document, corpus__project=within.home_id, pk=document_id))


def detail(request: HttpRequest, erasure_id: int) -> HttpResponse:
    erasure = get_object_or_404(Erasure, pk=erasure_id, requested_by=request.user.pk)
    return render(request, "erasure/detail.html", {"erasure": erasure})


def _confirm(request: HttpRequest, target: Target) -> HttpResponse:
    user, form = cast(User, request.user), ConfirmationForm(request.POST or None)
    if form.is_valid():
        with refusals.on_form(form):
            return redirect(services.request_erasure(user=user, target=target))
    context = {
        "project": services.project_of(target),
        "target": target,
        "name": services.name_of(target),
        "kind": services.kind_of(target),
        "form": form,
        "documents": services.size_of(target),
        "decisions": _decisions_lost(target),
        "exports": [] if isinstance(target, Project) else copies.exports_with_text(target),
        "duplicates": copies.duplicates(user, target),
    }
    return render(request, "erasure/confirm.html", context)


def _decisions_lost(target: Target) -> int:
    on_mentions = Q(kind=Decision.Kind.MENTIONS)
    if not isinstance(target, Project):
        return Decision.objects.filter(on_mentions, document__in=services.documents_of(target)).count()
    types = [target] if services.kind_of(target) == Erasure.Kind.TYPE else target.types
    return total(DecisionTally.objects.filter(on_mentions, project__in=types))
