"""The answer to a request that ended in an exception."""

import sys
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from reviewapp import storage


def server_error(request: HttpRequest) -> HttpResponse:
    if not storage.is_disk_full(sys.exception()):
        return defaults.server_error(request)
    page = render_to_string("507.html", {"cause": storage.DISK_FULL})
    return HttpResponse(page, status=HTTPStatus.INSUFFICIENT_STORAGE)
