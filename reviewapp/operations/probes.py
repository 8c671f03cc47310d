"""Routes for load balancers and Prometheus."""

import functools

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from reviewapp.api import tokens
from reviewapp.operations.metrics import exposition


class _NotMigrated(Exception):
    pass


@login_not_required
@never_cache
@require_safe
def alive(request: HttpRequest) -> HttpResponse:
    return _said("alive")


@login_not_required
@never_cache
@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    """Only the database counts: people can review while Redis, the workers or the models are away."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        _require_migrated()
    except Error:
        return _said("The database does not answer.", 503)
    except _NotMigrated:
        return _said("The database needs `holdback setup`.", 503)
    return _said("ready")


@login_not_required
@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    owner = tokens.owner_of(request.headers.get("Authorization", "").removeprefix("Bearer "))
    if owner and owner.is_superuser:
        return HttpResponse(exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)
    refusal = _said("Send an administrator's token, as Authorization: Bearer TOKEN.", 403 if owner else 401)
    refusal["WWW-Authenticate"] = "Bearer"
    return refusal


@functools.cache
def _require_migrated() -> None:
    """Only a success is remembered."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise _NotMigrated


def _said(words: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{words}\n", content_type="text/plain", status=status)
