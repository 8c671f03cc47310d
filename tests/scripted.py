"""A model server that follows a script. It speaks both protocols, so the real back ends are under test."""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from pipeline.config import Config, ModelSpec
from pipeline.context import Context
from pipeline.documents import Document
from pipeline.llm.chat import Reply, fault_in
from pipeline.llm.prompts import current_prompts
from pipeline.memory import Memory, ruled
from pipeline.vocabulary import Vocabulary
from tests.fakes import SYMPTOMS, ExactIndex

READER, SECOND, JUDGE = (ModelSpec(name, f"digest of {name}", name) for name in ("reader", "second", "judge"))


@dataclass(frozen=True)
class Call:
    """What a script is asked: `kind` is read, second, requote, pick, judge, objection or probe."""

    kind: str
    prompt: str
    temperature: float

    @property
    def first_label(self):
        return re.search(r"^(\w)\. ", self.prompt, re.MULTILINE)[1]

    def label_of(self, name):
        """The letter or number of a concept's line on the menu."""
        return re.search(rf"^(\w+)\. {name}\b", self.prompt, re.MULTILINE)[1]


def quotes(*quoted):
    """A reader's reply. Each is the quote, or (quote, before), or (quote, before, denied)."""
    rows = [(each,) if isinstance(each, str) else each for each in quoted]
    keys = ("quote", "before", "denied")
    return {
        "mentions": [{"before": "", "denied": False} | dict(zip(keys, row, strict=False)) for row in rows]
    }


def picks(*names):
    """Picks these concepts in turn, and then keeps to the last."""
    waiting = list(names)

    def pick(call):
        if "0. None of these" in call.prompt and f". {waiting[0]}" not in call.prompt:
            return {"line": "0"}  # It is on a later page.
        return {"line": call.label_of(waiting.pop(0) if len(waiting) > 1 else waiting[0])}

    return pick


class Script:
    """Each keyword is a kind of call, and gives the reply: JSON, raw text, or a function of the call."""

    def __init__(self, **replies):
        self.calls = []
        self.replies = {
            "read": quotes(),
            "second": quotes(),
            "requote": {"quote": ""},
            "pick": lambda call: {"line": call.first_label},
            "judge": {"verdict": "right", "line": 1, "reason": "It means the same."},
            "probe": {"ready": True},
        } | replies

    def answer(self, schema, messages, temperature):
        prompt = messages[-1]
        kinds = {"mentions": "read", "quote": "requote", "line": "pick", "verdict": "judge", "ready": "probe"}
        asked = next(iter(schema["properties"]))
        if "[[" in prompt:
            self.calls.append(Call("attributes", prompt, temperature))
            usual = {name: each["enum"][0] for name, each in schema["properties"].items()}
            return json.dumps(usual | self.replies.get("attributes", {}))
        kind = (
            "second" if "Already found" in prompt else (kinds | {"right": "judge", "quotes": "read"})[asked]
        )
        # A standard run asks its judge for one word, and then for the rest of the same reply if that is no.
        self.calls.append(Call("objection" if "That is not right." in prompt else kind, prompt, temperature))
        reply = self.replies[kind]
        reply = reply(self.calls[-1]) if callable(reply) else reply
        if asked == "quotes" and not isinstance(reply, str):
            reply = {"quotes": [each["quote"] for each in reply["mentions"]]}
        if asked == "right" and not isinstance(reply, str):
            reply = {"right": "yes" if reply["verdict"] == "right" else "no"}
        return reply if isinstance(reply, str) else json.dumps(reply)

    def chat(self, request):
        messages = [message.content for message in request.messages]
        content = self.answer(request.shape.model_json_schema(), messages, request.temperature)
        return Reply(content, fault_in(content, request.shape))

    def count(self, kind):
        return sum(call.kind == kind for call in self.calls)


def context(text, script=None, *, concepts=SYMPTOMS, settled=None, **config):
    """Everything that `process` needs, in memory. With a script, the reader and the judge follow it."""
    models = {"reader": READER, "judge": JUDGE} if script else {}
    config = Config("symptoms", prompts=current_prompts(), **models | config)
    vocabulary = Vocabulary(concepts, config.branches, config.language)
    memory = Memory({words: ruled(words, codes) for words, codes in (settled or {}).items()})
    return Context(Document("doc", text), config, vocabulary, ExactIndex(vocabulary), memory, script)


class ScriptedServer:
    def __init__(self):
        self.script = Script()
        self.digests = {model.name: model.digest for model in (READER, SECOND, JUDGE)}
        self.size = "70B"
        self.port = 0
        self._server = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.owner, self.port = self, self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def respond(self, path, body):
        if path == "/api/version":
            return {"version": "0"}
        if path == "/api/tags":
            listed = self.digests.items()
            details = {"parameter_size": self.size}
            return {
                "models": [{"model": m, "digest": d, "details": details | {"family": m}} for m, d in listed]
            }
        if path == "/api/show":
            return {"capabilities": ["completion"], "model_info": {}}
        if path == "/v1/models":
            return {"data": [{"id": name} for name in self.digests]}
        messages = [message["content"] for message in body["messages"]]
        if path == "/v1/chat/completions":
            schema = body["response_format"]["json_schema"]["schema"]
            content = self.script.answer(schema, messages, body["temperature"])
            return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}
        content = self.script.answer(body["format"], messages, body["options"]["temperature"])
        return {
            "message": {"role": "assistant", "content": content},
            "done": True,
            "done_reason": "stop",
            "prompt_eval_count": sum(map(len, messages)) // 4,
            "eval_count": len(content) // 4,
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = body if self.path.startswith("/api/blobs/") else json.loads(body or "{}")
        try:
            response = self.server.owner.respond(self.path, body)
        except ConnectionError:
            return  # The script has the server die in the middle of a call.
        if not isinstance(response, httpx.Response):
            response = httpx.Response(200, json=response)
        self.send_response(response.status_code)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass
