"""Timing and logging each request by its route. An address itself may hold a token or a search."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from prometheus_client import Histogram

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponseBase]
SECONDS = Histogram(
    "holdback_request_seconds",
    "Time to the first byte of an answer.",
    ["route", "status"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=None,
)
_PROBES = {"operations:alive", "operations:ready", "operations:metrics"}


def observed(view: View) -> View:
    def answer(request: HttpRequest) -> HttpResponseBase:
        began = time.monotonic()
        response = view(request)
        seconds, status = time.monotonic() - began, response.status_code
        route = request.resolver_match.view_name if request.resolver_match else "none"
        SECONDS.labels(route, f"{status // 100}xx").observe(seconds)
        if route not in _PROBES or status != 200:
            fields = {
                "method": request.method,
                "route": route,
                "status": status,
                "seconds": round(seconds, 3),
            }
            logger.info("request", extra={"fields": fields})
        return response

    return answer
