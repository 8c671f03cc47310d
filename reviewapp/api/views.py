"""The page on which a person manages their tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reviewapp.accounts.models import User
from reviewapp.api import tokens
from reviewapp.projects import refusals


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What it is for", max_length=100, widget=forms.TextInput({"placeholder": "Nightly export"})
    )


@never_cache
def token_list(request: HttpRequest) -> HttpResponse:
    user, secret = cast(User, request.user), ""
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals.on_form(form):
            # No redirect follows, since the secret would have to wait in the session.
            secret, form = tokens.create_token(user=user, **form.cleaned_data), TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-pk")}
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    user = cast(User, request.user)
    token = get_object_or_404(user.tokens, pk=token_id)
    tokens.revoke_token(user=user, token=token)
    messages.success(request, f"“{token}” is revoked.")
    return redirect("tokens")
