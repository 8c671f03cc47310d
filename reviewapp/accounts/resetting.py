"""A new password, through a link that is mailed or that an administrator hands over."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.http import HttpResponse
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from reviewapp.accounts.forms import NewPasswordForm
from reviewapp.accounts.models import ServerEvent, User


class _Links(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)} {user.times_switched_off}"


def link_for(user: User) -> str:
    """It works for a day, and until the person next signs in, sets a password or is switched off."""
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[who, _Links().make_token(user)])


class Ask(views.PasswordResetView):
    template_name = "account/password_reset.html"
    token_generator = _Links()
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
    token_generator = _Links()
    success_url = reverse_lazy("account_login")

    def form_valid(self, form: Any) -> HttpResponse:
        # As allauth's own reset does: the wrong guesses that led here must not shut out the new password.
        get_adapter()._delete_login_attempts_cached_email(self.request, username=form.user.username)
        ServerEvent.objects.create(actor=form.user, action="set a new password through a link")
        messages.success(self.request, "Your password is set. Sign in with it.")
        return super().form_valid(form)
