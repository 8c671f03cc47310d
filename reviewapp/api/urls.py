from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.urls import URLPattern, path, re_path, reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.csrf import csrf_exempt

from reviewapp.api import errors, views
from reviewapp.api.v1.root import api

View = Callable[..., HttpResponseBase]


def _for_programs(view: View) -> View:
    """Tokens open the API, and cookies do not, so a visitor is never sent to the sign-in page."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        if isinstance(response, HttpResponseNotAllowed):
            allowed = response["Allow"]
            response = errors.refusal(405, f"This address takes {allowed}.")
            response["Allow"] = allowed
        add_never_cache_headers(response)
        return response

    return answer


def _nowhere(request: HttpRequest) -> HttpResponseBase:
    reference = reverse("api:openapi-view")
    return errors.refusal(404, f"The API has no such address, and none ends in a slash. See {reference}.")


_patterns, _app, _namespace = api.urls
for _pattern in _patterns:
    assert isinstance(_pattern, URLPattern)
    _pattern.callback = _for_programs(_nowhere if _pattern.name == "api-root" else _pattern.callback)

urlpatterns = [
    path("accounts/tokens/", views.token_list, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", views.revoke, name="revoke_token"),
    path("api/v1/", (_patterns, _app, _namespace)),
    re_path(r"^api/", _for_programs(_nowhere), name="api_nowhere"),
]
