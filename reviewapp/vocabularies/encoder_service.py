"""The resident encoder: a WSGI app that keeps torch out of the web process and pages out of the queues."""

import hmac
import json
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

import django
from django.conf import settings

django.setup()

from reviewapp.errors import UserError  # noqa: E402
from reviewapp.vocabularies import encoder_client, loading  # noqa: E402

_one_at_a_time = threading.Lock()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    status, body = _answer(environ)
    start_response(status, [("Content-Type", "application/octet-stream"), ("Content-Length", str(len(body)))])
    return [body]


def _answer(environ: WSGIEnvironment) -> tuple[str, bytes]:
    if environ["PATH_INFO"] == "/health":
        return "200 OK", b"ok"
    if not hmac.compare_digest(
        environ.get("HTTP_AUTHORIZATION", "").encode(), encoder_client.token().encode()
    ):
        return "403 Forbidden", b"This encoder serves one instance of Holdback."
    request = json.loads(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
    try:
        return "200 OK", _encode(request["encoder"], request["texts"], request.get("weights", ""))
    except UserError as error:
        return "503 Service Unavailable", str(error).encode()


def _encode(name: str, texts: list[str], weights: str = "") -> bytes:
    with _one_at_a_time:
        return loading.encoder_with(name, weights).encode(texts).tobytes()


threading.Thread(target=_encode, args=(settings.DEFAULT_ENCODER, ["warm up"]), daemon=True).start()
