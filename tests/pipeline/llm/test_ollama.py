import json
import math
from dataclasses import replace

import httpx
import pytest
from pydantic import BaseModel

from pipeline.config import ModelSpec
from pipeline.linking.link import Linker
from pipeline.llm.chat import Message, Purpose, Request, ServerUnavailable
from pipeline.llm.ollama import Ollama
from pipeline.records import Mention
from pipeline.verdicts import Cause
from tests.scripted import READER, context


class Ready(BaseModel):
    ready: bool


REQUEST = Request(ModelSpec("model"), Purpose.PROBE, (Message("user", "Ready?"),), Ready, max_tokens=10)


def server(respond):
    ollama = Ollama("http://127.0.0.1", timeout=1)
    ollama._http = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(respond))
    return ollama


def said(content, **fields):
    body = {"message": {"role": "assistant", "content": content}, "done": True, "done_reason": "stop"}
    return httpx.Response(200, json=body | fields)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (said('{"ready": true}'), None),
        (said('{"ready": true}', done_reason="length"), Cause.TRUNCATED),
        (said('{"ready": true}', done=False), Cause.TRUNCATED),
        (said('{"ready": "false"}'), Cause.BAD_JSON),
        (said("{}"), Cause.BAD_JSON),
        (said(""), Cause.REFUSED),
        (httpx.Response(200, text="<html>"), Cause.SERVER_ERROR),
        (httpx.Response(500, json={"error": "runner crashed"}), Cause.SERVER_ERROR),
        (httpx.Response(400, json={"error": "the input length exceeds the context length"}), Cause.TOO_LONG),
    ],
)
def test_status_200_is_not_yet_success(response, cause):
    assert server(lambda request: response).chat(REQUEST).cause is cause


def raising(error):
    def respond(request):
        raise error

    return respond


def test_a_slow_reply_is_a_timeout():
    assert server(raising(httpx.ReadTimeout("slow"))).chat(REQUEST).cause is Cause.TIMEOUT


@pytest.mark.parametrize(
    "respond",
    [
        raising(httpx.ConnectError("no")),
        raising(httpx.ReadError("reset")),
        lambda request: httpx.Response(404),
    ],
)
def test_a_server_or_model_that_is_gone_is_not_an_answer(respond):
    with pytest.raises(ServerUnavailable):
        server(respond).chat(REQUEST)


def test_a_request_forbids_cutting_the_prompt_and_asks_only_a_thinker_to_think():
    sent = []
    ollama = server(lambda request: sent.append(json.loads(request.content)) or said("{}"))
    for think in ("", "off", "low"):
        ollama.chat(replace(REQUEST, model=ModelSpec("model", think=think)))
    assert [body.get("think", "unset") for body in sent] == ["unset", False, "low"]
    assert [body["options"]["num_predict"] for body in sent] == [10, 10, 2058]
    assert (sent[0]["truncate"], sent[0]["shift"], sent[0]["options"]["num_ctx"]) == (False, False, 4096)


def test_the_odds_at_the_letter_become_a_distribution_over_the_menu():
    rivals = [{"token": token, "logprob": math.log(p)} for token, p in (("B", 0.6), ("A", 0.2), ("the", 0.2))]
    logprobs = [{"token": '{"line": "', "logprob": 0}, rivals[0] | {"top_logprobs": rivals}]
    chat = server(lambda request: said('{"line": "B"}', logprobs=logprobs))
    mention = Mention(((0, 5),), "woozy", frozenset())
    record = Linker(replace(context("woozy", reader=READER), chat=chat), [mention]).link(mention)
    assert (record.line, record.answer.probabilities[:3]) == (2, (0.25, 0.75, 0))
