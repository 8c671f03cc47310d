from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That email address and password do not match.",
        "username_password_mismatch": "That username and password do not match.",
        "username_taken": "Somebody has this username. Choose another, or sign in if it is yours.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        """Accounts are made on an invitation's own page."""
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"
