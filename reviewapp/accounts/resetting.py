"""A new password, through a link that is mailed or that an administrator hands over."""

from typing import Any

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpResponse
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from reviewapp.accounts.forms import NewPasswordForm
from reviewapp.accounts.models import User


def link_for(user: User) -> str:
    """It works for a day, and until the person next signs in or sets a password."""
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[who, default_token_generator.make_token(user)])


class Ask(views.PasswordResetView):
    template_name = "account/password_reset.html"
    subject_template_name = "account/password_reset_subject.txt"
    email_template_name = "account/password_reset_email.txt"
    success_url = reverse_lazy("account_login")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(sends_email=settings.SENDS_EMAIL, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.SENDS_EMAIL:
            return self.form_invalid(form)
        address = form.cleaned_data["email"].lower()
        refusal: HttpResponse | None = ratelimit.consume_or_429(
            self.request, action="reset_password", key=address
        )
        if refusal:
            return refusal
        messages.success(self.request, "If an account has that address, a link is on its way to it.")
        return super().form_valid(form)


class Choose(views.PasswordResetConfirmView):
    template_name = "account/password_new.html"
    form_class = NewPasswordForm
    success_url = reverse_lazy("account_login")

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password is set. Sign in with it.")
        return super().form_valid(form)
