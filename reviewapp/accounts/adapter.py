from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import filter_users_by_email, filter_users_by_username
from django.http import HttpRequest

from reviewapp.accounts.models import ServerEvent, User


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
        ServerEvent.objects.create(actor=user, action="changed their password")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """One count an account. allauth keeps one for each login as typed, and for each Host header."""
        login = credentials.get("email") or credentials.get("username", "")
        user = next(iter(filter_users_by_email(login) or filter_users_by_username(login)), None)
        # By address where there is one, since a password typed with it is tried on every account that has it.
        return str((user.email or user.username) if user else login).lower()
