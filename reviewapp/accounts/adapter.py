from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from reviewapp.accounts.models import User
from reviewapp.operations.models import Event


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That email address and password do not match.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
        "username_password_mismatch": "That username and password do not match.",
        "username_taken": "Somebody has this username. Choose another, or sign in if it is yours.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """Accounts are made on an invitation's own page."""
        return False

    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        Event.objects.create(actor=user, action="changed their password")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"
