"""Signing in through the one OpenID Connect provider that an administrator configured."""

import logging
from collections.abc import Callable
from typing import Any, NoReturn

from allauth.account.utils import filter_users_by_email
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from requests import RequestException

from reviewapp.accounts.models import ServerEvent

logger = logging.getLogger(__name__)


def offer(request: HttpRequest) -> dict[str, str]:
    return {"single_sign_on": settings.OIDC_NAME}


@login_not_required
@require_POST
def begin(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _asking_the_provider(views.login, request, provider_id)


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _asking_the_provider(views.callback, request, provider_id)


def _asking_the_provider(
    view: Callable[..., HttpResponse], request: HttpRequest, provider_id: str
) -> HttpResponse:
    """allauth does not catch a failure to fetch the provider's configuration, which both views do first."""
    try:
        return view(request, provider_id)
    except RequestException as error:
        logger.warning("The sign-in provider does not answer: %s", error)
        return _turned_back(request, "The sign-in provider does not answer. Try again later.")


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        """Whoever the provider lets in gets an account, which is in no project until it is invited."""
        return True

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        # Nobody has verified the addresses here, so a matching one proves nothing.
        new = not sociallogin.is_existing and sociallogin.state.get("process") != "connect"
        if new and any(filter_users_by_email(each.email) for each in sociallogin.email_addresses):
            advice = f"Sign in with its password, and then choose “Connect {settings.OIDC_NAME}” in its menu."
            raise ImmediateHttpResponse(_turned_back(request, f"An account has your email address. {advice}"))

    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> Any:
        user = super().save_user(request, sociallogin, form)
        ServerEvent.objects.create(actor=user, action=f"made an account through {settings.OIDC_NAME}")
        return user

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        if cause := kwargs.get("exception"):
            logger.warning("Single sign-on failed: %s", cause)
        raise ImmediateHttpResponse(
            _turned_back(request, "The sign-in provider did not confirm who you are.")
        )

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return "/"


def _turned_back(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect("account_login")
