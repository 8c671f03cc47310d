"""The resident encoder: a WSGI app that keeps torch out of the web process and pages out of the queues.

It encodes words for searches, and codes the texts that cannot wait for a run. It loads no model until
a project is in use, and `stack/encoder_server.py` replaces it with an empty process when none is.
"""

import hmac
import json
import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from wsgiref.types import StartResponse, WSGIEnvironment

import django
import orjson
from django.db import close_old_connections, connection

django.setup()

from reviewapp.coder import answering, live  # noqa: E402
from reviewapp.errors import UserError  # noqa: E402
from reviewapp.recent import RecentCache  # noqa: E402
from reviewapp.vocabularies import encoder_client, loading  # noqa: E402
from reviewapp.vocabularies.models import Vocabulary  # noqa: E402

# A search waits only a second, which is too short to load its encoder again.
RecentCache.drops_idle = False

# One thread codes, so requests take turns and share one connection. Searches go on beside it.
_coding = ThreadPoolExecutor(max_workers=1)
_is_loaded = threading.Event()
_LOADING_NICENESS = 5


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
    if environ["PATH_INFO"] == "/wake":
        if not _is_loaded.is_set():
            threading.Thread(target=_load_for, args=(request["project"],), daemon=True).start()
        return "200 OK", b"ok"
    if environ["PATH_INFO"] == "/code":
        return "200 OK", _coding.submit(
            _code, request["project"], request["texts"], request["explained"]
        ).result()
    try:
        return "200 OK", _encode(request["encoder"], request["texts"], request.get("weights", ""))
    except UserError as error:
        return "503 Service Unavailable", str(error).encode()


def _encode(name: str, texts: list[str], weights: str) -> bytes:
    # The first load takes seconds, and a search by name and code is better than a wait.
    if not _is_loaded.is_set() and live.ENCODERS_IN_USE.locked():
        raise UserError("The encoder is loading.")
    with live.ENCODERS_IN_USE:
        vectors = loading.encoder_with(name, weights).encode(texts)
    _is_loaded.set()
    return vectors.tobytes()


def _load_for(project_id: int) -> None:
    # Nobody waits for this yet, so the pages go first. On Linux, only this thread is affected.
    os.nice(_LOADING_NICENESS)
    with closing(connection):
        release = Vocabulary.objects.filter(project=project_id, current=True).first()
        vectors = release.vectors if release else None
    if vectors:
        with suppress(UserError):  # The first search is told.
            _encode(vectors.encoder, ["warm up"], vectors.weights)


def _code(project_id: int, texts: list[str], explained: bool) -> bytes:
    close_old_connections()
    try:
        answer = answering.answer(project_id, texts, explained=explained)
    except UserError as error:
        return orjson.dumps({"refusal": str(error)})
    _is_loaded.set()
    return orjson.dumps(answer)
