"""Model servers that cannot be installed for the tests, each as its source or its documentation behaves."""

import httpx

from tests.scripted import ScriptedServer


def refusal(message, status=400):
    return httpx.Response(status, json={"error": message})


class ConvertingOllama(ScriptedServer):
    """Ollama 0.40 with gpt-oss: `compatmigrate` and `server/model_list.go`. The test ends the conversion."""

    CONVERTED = "c" * 64

    def __init__(self):
        super().__init__()
        self.rows = [self.row("reader", "original", "gptoss", "ggml")]

    @staticmethod
    def row(name, digest, family, runner):
        return {"model": name, "digest": digest, "details": {"family": family, "runner": runner}}

    def convert(self):
        names = ("reader", f"llamacpp:{self.CONVERTED}")
        self.rows = [self.row(name, self.CONVERTED, "gpt-oss", "llamacpp") for name in names]

    def respond(self, path, body):
        if path == "/api/tags":
            return {"models": self.rows}
        if path == "/api/show":
            return {"capabilities": ["completion", "thinking"]}
        return super().respond(path, body)


class FormatDroppingOllama(ScriptedServer):
    """Before 0.31.2, the schema applies once thinking ends, and so never with `think: false` (issue 14645).

    Its model is obedient: it writes JSON when the prompt asks for it.
    """

    capabilities = ("completion", "thinking")

    def respond(self, path, body):
        if path == "/api/show":
            return {"capabilities": self.capabilities}
        response = super().respond(path, body)
        if path == "/api/chat" and not body.get("think") and "{" not in body["messages"][-1]["content"]:
            response["message"]["content"] = "Yes, I am."
        return response


class StrictOpenAI(ScriptedServer):
    """OpenAI's structured outputs. A schema is enforced only if it is strict, and then has rules to keep."""

    def __init__(self):
        super().__init__()
        self.retry_afters = []
        """Each is the header of one 429."""
        self.requests = 0

    def respond(self, path, body):
        if path != "/v1/chat/completions":
            return super().respond(path, body)
        self.requests += 1
        if self.retry_afters:
            return httpx.Response(429, headers={"Retry-After": self.retry_afters.pop(0)})
        given = body["response_format"]["json_schema"]
        if not given.get("strict"):
            return {"choices": [{"message": {"content": "Yes, I am."}, "finish_reason": "stop"}]}
        if given["schema"]["type"] != "object" or not _keeps_the_rules(given["schema"]):
            return refusal("Invalid schema for response_format")
        return super().respond(path, body)


def _keeps_the_rules(part):
    if not isinstance(part, dict):
        return True
    closed = part.get("additionalProperties") is False and part["required"] == list(part["properties"])
    is_object = part.get("type") == "object"
    return "default" not in part and (closed or not is_object) and all(map(_keeps_the_rules, part.values()))


class ReasoningServer(ScriptedServer):
    """vLLM with gpt-oss, whose reasoning cannot be switched off and counts against the reply's tokens."""

    reasoning_tokens = 300
    takes_max_tokens = True

    def respond(self, path, body):
        if path != "/v1/chat/completions":
            return super().respond(path, body)
        if "max_tokens" in body and not self.takes_max_tokens:
            return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if body.get("max_completion_tokens", body.get("max_tokens")) <= self.reasoning_tokens:
            return {"choices": [{"message": {"content": None, "reasoning": "We"}, "finish_reason": "length"}]}
        response = super().respond(path, body)
        response["choices"][0]["message"]["reasoning"] = "We answer."
        return response


class LibraryOllama(ScriptedServer):
    """Ollama's routes that manage models. From 0.34.1, `create` takes no safetensors."""

    def __init__(self, version="0.40.0", *, library=()):
        super().__init__()
        self.version, self.library, self.digests, self.loaded = version, library, {}, []

    def respond(self, path, body):
        match path:
            case "/api/version":
                return {"version": self.version}
            case "/api/pull" if body["model"] in self.library:
                self.digests[body["model"]] = "pulled"
            case "/api/pull":
                return {"error": "pull model manifest: no such host"}
            case "/api/create" if "from" in body:
                self.digests[body["model"]] = self.digests[body["from"]]
            case "/api/create" if self.version < "0.34.1":
                self.digests[body["model"]] = "imported"
            case "/api/create":
                return refusal("unsupported model format")
            case "/api/delete":
                del self.digests[body["model"]]
            case "/api/generate":
                self.loaded.append({"model": body["model"], "size": 100, "size_vram": self.on_gpu})
                return {"response": "", "done": True}
            case "/api/ps":
                return {"models": self.loaded}
            case _ if not path.startswith("/api/blobs/"):
                return super().respond(path, body)
        return {"status": "success"}
