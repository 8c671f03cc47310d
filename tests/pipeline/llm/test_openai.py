import json
import math
from dataclasses import replace

import httpx
import pytest

from pipeline.llm.chat import ServerUnavailable
from pipeline.llm.openai import OpenAICompatible
from pipeline.verdicts import Cause
from tests.pipeline.llm.test_ollama import REQUEST


def server(respond, url="http://127.0.0.1/v1"):
    backend = OpenAICompatible(url, timeout=1)
    backend._http._transport, backend._http._mounts = httpx.MockTransport(respond), {}
    return backend


def said(content, finish_reason="stop", **fields):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return httpx.Response(200, json={"choices": [choice | fields]})


def refused(message):
    return httpx.Response(400, json={"error": {"message": message}})


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (said('{"ready": true}'), None),
        (said('{"ready": true}', "length"), Cause.TRUNCATED),
        (said(None, "content_filter"), Cause.REFUSED),
        (said(None), Cause.REFUSED),
        (said("Ready!"), Cause.BAD_JSON),
        (httpx.Response(200, json={"choices": []}), Cause.SERVER_ERROR),
        (refused("This model's maximum context length is 4096 tokens."), Cause.TOO_LONG),
        (refused("request (5000 tokens) exceeds the available context size"), Cause.TOO_LONG),
        (refused("unknown field"), Cause.SERVER_ERROR),
    ],
)
def test_each_way_of_failing_has_its_cause(response, cause):
    assert server(lambda _: response).chat(REQUEST).cause is cause


def test_the_password_is_sent_as_the_key_and_the_shape_as_a_schema():
    seen = []
    server(lambda request: seen.append(request) or said("{}"), "http://:s%2Fcret@127.0.0.1/v1").chat(REQUEST)
    assert str(seen[0].url) == "http://127.0.0.1/v1/chat/completions"
    assert seen[0].headers["Authorization"] == "Bearer s/cret"
    assert json.loads(seen[0].content)["response_format"]["json_schema"]["schema"]["required"] == ["ready"]


def test_a_refused_key_makes_the_work_wait():
    backend = server(lambda _: httpx.Response(401))
    with pytest.raises(ServerUnavailable, match="refuses Holdback's key"):
        backend.chat(REQUEST)
    with pytest.raises(ServerUnavailable, match="401"):
        backend.models()


def test_probabilities_are_read_without_the_impossible_tokens():
    rivals = [{"token": "true", "logprob": math.log(0.75)}, {"token": "x", "logprob": None}]
    response = said('{"ready": true}', logprobs={"content": [{"token": "true", "top_logprobs": rivals}]})
    (token,) = server(lambda _: response).chat(replace(REQUEST, probabilities=True)).tokens
    assert token.rivals == (("true", pytest.approx(0.75)),)
