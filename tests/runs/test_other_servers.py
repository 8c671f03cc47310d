import re
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from pydantic import RootModel

from pipeline.config import ModelSpec
from pipeline.llm.backends import Address
from pipeline.llm.chat import Purpose, RateLimited, ServerUnavailable
from pipeline.measure.findings import findings
from reviewapp.coding import services
from reviewapp.errors import UserError
from reviewapp.reports import measuring
from reviewapp.reports.sheet import sheet_of
from reviewapp.runs import model_server
from reviewapp.runs.models import Run
from tests import builders
from tests.other_servers import ConvertingOllama, FormatDroppingOllama, ReasoningServer, StrictOpenAI
from tests.pipeline.llm.test_ollama import REQUEST
from tests.runs.test_model_servers import finished_run
from tests.scripted import Script, quotes


@pytest.fixture
def only(db, models, settings):
    """Makes a stand-in the one server that has models."""
    started = []

    def serve(server, api="ollama"):
        models.digests = {}
        server.start()
        started.append(server)
        settings.MODEL_SERVERS = (Address(server.url + ("/v1" if api == "openai" else ""), api),)
        return server

    yield serve
    for server in started:
        server.stop()


def test_gpt_oss_is_given_an_effort_and_room_under_both_spellings_of_its_family(only):
    server = only(ConvertingOllama())
    before = model_server.proven("reader")
    server.convert()
    after = model_server.proven("reader")
    assert [(each.family, each.think, each.context) for each in (before, after)] == [
        ("gptoss", "low", 8192)
    ] * 2
    assert [each.name for each in model_server.available_models()] == ["reader"]


def test_a_run_goes_on_when_ollama_has_converted_its_model(only, project, lead, corpus, vocabulary, work):
    server = only(ConvertingOllama())
    project.second_model = project.judge_model = ""
    project.save()
    builders.document(corpus, "I feel sleepy.")
    run = services.start_run(user=lead, corpus=corpus)
    server.convert()
    work()
    run.refresh_from_db()
    assert (run.state, server.script.count("read")) == (Run.State.FINISHED, 1)
    assert not findings(sheet_of(measuring.measured_now(run)).crosscheck)


@pytest.mark.parametrize("runner", ["ggml", "llamacpp"])
def test_a_new_digest_on_the_same_runner_is_other_weights(only, runner):
    server = only(ConvertingOllama())
    server.rows = [server.row("reader", "first", "llama", runner)]
    frozen = model_server.proven("reader")
    server.rows = [server.row("reader", "second", "llama", runner)]
    with pytest.raises(ServerUnavailable, match="no longer has"):
        model_server.require([frozen], user="run")


def test_a_model_whose_schema_is_dropped_without_thinking_is_left_to_think(only):
    only(FormatDroppingOllama())
    assert model_server.proven("reader").think == "on"


def test_a_model_that_only_obeys_the_prompt_fails_the_test_question(only):
    only(FormatDroppingOllama()).capabilities = ("completion",)
    with pytest.raises(UserError, match="does not hold it to a JSON schema"):
        model_server.proven("reader")


def test_every_stored_call_is_as_the_server_got_it_and_names_the_replys_shape(
    models, lead, corpus, vocabulary, work
):
    models.script = Script(read=quotes("a bit sleepy"))
    sent = [
        call.sent["messages"][-1]["content"] for call in finished_run(lead, corpus, work).calls.order_by("pk")
    ]
    assert sent == [call.prompt for call in models.script.calls if call.kind != "probe"]
    shapes = [re.search(r"Reply in JSON(?: of this shape:|, as) (.*)", each)[1] for each in sent]
    assert shapes[0] == '{"mentions": [{"quote": string, "before": string, "denied": boolean}, ...]}'
    assert {shape.partition(":")[0] for shape in shapes} == {'{"mentions"', '{"line"', '{"right"'}


def test_every_call_of_a_run_keeps_the_rules_of_strict_schemas(only, lead, corpus, vocabulary, work):
    objects = {"verdict": "wrong", "line": 2, "reason": "It is more than that."}
    only(StrictOpenAI(), "openai").script = Script(read=quotes("a bit sleepy", "nausea"), judge=objects)
    calls = finished_run(lead, corpus, work).calls
    assert set(calls.values_list("cause", flat=True)) == {""}
    assert {"read", "vote", "correct", "judge"} <= set(calls.values_list("purpose", flat=True))


@pytest.mark.parametrize(("kind", "value", "content"), [(bool, True, "true"), (list[str], ["é"], '["é"]')])
def test_a_reply_that_is_no_object_is_asked_for_under_a_key(only, kind, value, content):
    server = only(StrictOpenAI(), "openai")
    spec = model_server.proven("reader")
    server.script.answer = lambda *_: RootModel[dict]({"answer": value}).model_dump_json()
    reply, _ = model_server.timed_call(
        replace(REQUEST, model=spec, purpose=Purpose.READ, shape=RootModel[kind])
    )
    assert (reply.cause, reply.content) == (None, content)


@pytest.mark.parametrize("manner", [{}, {"reasoning_tokens": 20}, {"takes_max_tokens": False}])
def test_a_model_that_reasons_is_given_room_for_it(only, manner):
    vars(only(ReasoningServer(), "openai")).update(manner)
    spec = model_server.proven("reader")
    assert model_server.timed_call(replace(REQUEST, model=spec))[0].cause is None


@pytest.fixture
def waits(monkeypatch):
    """Time passes only by sleeping."""
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(slept) * 1.01)
    return slept


QUESTION = replace(REQUEST, model=ModelSpec("reader", "unreported"))


def test_a_short_rate_limit_is_waited_out_for_as_long_as_the_server_asks(only, waits):
    only(StrictOpenAI(), "openai").retry_afters = ["7", formatdate(time.time() + 25, usegmt=True), "soon"]
    assert model_server.timed_call(QUESTION)[0].cause is None
    assert (waits[0], waits[2]) == (7, 5)
    assert 7 < waits[1] <= 25


def test_a_long_rate_limit_puts_the_work_back_and_the_server_is_left_alone(only, waits):
    server = only(StrictOpenAI(), "openai")
    server.retry_afters = ["600"]
    for _ in range(2):
        with pytest.raises(RateLimited):
            model_server.timed_call(QUESTION)
    assert (server.requests, waits) == (1, [])
    time.sleep(600)
    assert model_server.timed_call(QUESTION)[0].cause is None
